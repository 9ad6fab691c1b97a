// Configuration that the proofs share. Each block is laid out as `terraform fmt` lays it out.

export const DAY = 86_400_000;

/** Needs the group `app`. AWS computes its start. */
export const SCHEDULE = `resource "aws_autoscaling_schedule" "up" {
  autoscaling_group_name = "app"
  scheduled_action_name  = "up"
  recurrence             = "0 10 * * *"
  min_size               = 0
  max_size               = 27
  desired_capacity       = 5
}
`;

export const WINDOW = { startTime: '2090-02-24T00:00:00Z', endTime: '2090-02-25T00:00:00Z' };

/** Needs the target `service/shop/web`. */
export const TARGET_ACTION = `resource "aws_appautoscaling_scheduled_action" "promo" {
  name               = "promo"
  service_namespace  = "ecs"
  resource_id        = "service/shop/web"
  scalable_dimension = "ecs:service:DesiredCount"
  schedule           = "cron(45 08 * * ? *)"
  start_time         = "${WINDOW.startTime}"
  end_time           = "${WINDOW.endTime}"
  scalable_target_action {
    min_capacity = 1
  }
}
`;
