variable "max" { type = number }
variable "desired" {
  type    = number
  default = null
}
variable "zone" {
  default   = "Europe/Berlin"
  sensitive = true
}
resource "aws_autoscaling_group" "g" {
  count              = 1
  min_size           = 0
  max_size           = 4
  availability_zones = ["eu-west-1a"]
  mixed_instances_policy {
    instances_distribution { on_demand_base_capacity = 2 }
    launch_template {
      launch_template_specification { launch_template_name = "web" }
    }
  }
  dynamic "initial_lifecycle_hook" {
    for_each = [1]
    content {
      name                 = "wait"
      lifecycle_transition = "autoscaling:EC2_INSTANCE_LAUNCHING"
    }
  }
}
resource "aws_autoscaling_schedule" "s" {
  count                  = 1
  scheduled_action_name  = "s"
  autoscaling_group_name = aws_autoscaling_group.g[count.index].name
  min_size               = 15
  max_size               = var.max
  desired_capacity       = var.desired
  time_zone              = var.zone
  end_time               = null
  start_time             = timeadd(timestamp(), "1h")
  recurrence             = "0 9 * * *"
}
resource "aws_appautoscaling_scheduled_action" "t" {
  name               = "t"
  service_namespace  = "ecs"
  resource_id        = "service/c/s"
  scalable_dimension = "ecs:service:DesiredCount"
  schedule           = "rate(1 day)"
  scalable_target_action { min_capacity = 0 }
}
resource "aws_ecs_service" "e" {
  name                       = "e"
  cluster                    = "c"
  deployment_maximum_percent = 100
}
resource "aws_scheduler_schedule" "x" {
  name                = "x"
  schedule_expression = "rate(1 day)"
  start_date          = "2026-01-01T00:00:00Z"
  flexible_time_window { mode = "OFF" }
  target {
    arn      = "arn:aws:sqs:eu-west-1:123456789012:q"
    role_arn = "arn:aws:iam::123456789012:role/r"
  }
}
