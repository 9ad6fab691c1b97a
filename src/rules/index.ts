import applyResetsCapacity from './apply-resets-capacity.js';
import collidingActions from './colliding-actions.js';
import disabledSchedule from './disabled-schedule.js';
import dormantAction from './dormant-action.js';
import driftedAction from './drifted-action.js';
import ecsBlockedDeployment from './ecs-blocked-deployment.js';
import ecsLostZeroPercent from './ecs-lost-zero-percent.js';
import expiredAction from './expired-action.js';
import failedRun from './failed-run.js';
import hookWithOnDemandBase from './hook-with-on-demand-base.js';
import implicitZeroSize from './implicit-zero-size.js';
import invalidSchedule from './invalid-schedule.js';
import invalidSizes from './invalid-sizes.js';
import lostEndTime from './lost-end-time.js';
import lostStartTime from './lost-start-time.js';
import lostTimezone from './lost-timezone.js';
import maxBelowOnDemandBase from './max-below-on-demand-base.js';
import missingAction from './missing-action.js';
import misspeltArgument from './misspelt-argument.js';
import mixedZones from './mixed-zones.js';
import moveDeletesAction from './move-deletes-action.js';
import nulledInState from './nulled-in-state.js';
import offCronStart from './off-cron-start.js';
import oneWaySchedule from './one-way-schedule.js';
import overdueAction from './overdue-action.js';
import owedEdit from './owed-edit.js';
import pastOneOff from './past-one-off.js';
import pausedAction from './paused-action.js';
import pinnedStartTime from './pinned-start-time.js';
import replacementDropsSchedules from './replacement-drops-schedules.js';
import type { Rule } from './rule.js';
import sharedAction from './shared-action.js';
import staleStartTime from './stale-start-time.js';
import startWillGoStale from './start-will-go-stale.js';
import suspendedSchedule from './suspended-schedule.js';
import unmanagedAction from './unmanaged-action.js';
import unmetExpectation from './unmet-expectation.js';
import unsettledDate from './unsettled-date.js';
import updateErasesWindow from './update-erases-window.js';
import weekdayNumbering from './weekday-numbering.js';

/** Every rule, in the order in which one resource's findings are reported. */
export const RULES: readonly Rule[] = [
  staleStartTime,
  startWillGoStale,
  pinnedStartTime,
  lostEndTime,
  overdueAction,
  lostStartTime,
  lostTimezone,
  nulledInState,
  driftedAction,
  owedEdit,
  expiredAction,
  missingAction,
  offCronStart,
  sharedAction,
  invalidSchedule,
  misspeltArgument,
  implicitZeroSize,
  invalidSizes,
  maxBelowOnDemandBase,
  hookWithOnDemandBase,
  ecsLostZeroPercent,
  ecsBlockedDeployment,
  suspendedSchedule,
  disabledSchedule,
  unsettledDate,
  failedRun,
  unmetExpectation,
  updateErasesWindow,
  applyResetsCapacity,
  replacementDropsSchedules,
  moveDeletesAction,
  collidingActions,
  oneWaySchedule,
  pastOneOff,
  unmanagedAction,
  mixedZones,
  pausedAction,
  dormantAction,
  weekdayNumbering,
];
