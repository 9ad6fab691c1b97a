# The schedules of a shop. Its Auto Scaling group and its ECS service are managed elsewhere.

variable "zone" {
  type = string
}

resource "aws_autoscaling_schedule" "open" {
  scheduled_action_name  = "open"
  autoscaling_group_name = "web"
  recurrence             = "0 13 * * MON-FRI"
  time_zone              = var.zone
  min_size               = 6
  max_size               = 20
  desired_capacity       = -1
}

resource "aws_autoscaling_schedule" "close" {
  scheduled_action_name  = "close"
  autoscaling_group_name = "web"
  recurrence             = "0 2 * * TUE-SAT"
  time_zone              = var.zone
  min_size               = 2
  max_size               = 20
  desired_capacity       = -1
}

resource "aws_appautoscaling_scheduled_action" "sale" {
  name               = "sale"
  service_namespace  = "ecs"
  resource_id        = "service/shop/checkout"
  scalable_dimension = "ecs:service:DesiredCount"
  schedule           = "cron(0 9 * * ? *)"
  timezone           = "America/New_York"
  end_time           = "2040-01-15T23:00:00Z"

  scalable_target_action {
    min_capacity = 20
    max_capacity = 40
  }
}
