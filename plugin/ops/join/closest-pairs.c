/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The nearest-neighbour chain: from a left point, go to its best free partner, then to
 * the best of that one, and so on, until two are each other's best. No better pair has
 * either of them, so they pair, and the chain goes on from the point before. That takes
 * at most two searches for each point, however many share a value. */
#include "ops/join/closest-pairs.h"

enum {
  DOWN,
  UP
};

typedef struct {
  GstRowClosestPairs group;
  gboolean
      is_fixed; /* the values and the tolerance are integers, which subtract quickly */
  GstRowMeasure tolerance;
} Chain;

/* One way from a point, through the other side's free points from the best on. */
typedef struct {
  guint32 place; /* or none at the end */
  GstRowDistance distance;
} Cursor;

static void
fix_values (Chain *self)
{
  const GstRowClosestPairs *group = &self->group;
  const GstRowAsof *asof = group->asof;
  __int128_t fixed = 0;

  self->is_fixed =
      !asof->has_tolerance || gst_row_measure_to_fixed (asof->tolerance, FALSE, &fixed);
  self->tolerance = fixed;
  /* Every timestamp has a fixed value. */
  for (guint side = 0; side < 2 && !asof->is_timestamp; side++)
    for (guint32 i = 0; i < group->counts[side] && self->is_fixed; i++)
      self->is_fixed =
          gst_row_measure_to_fixed (group->points[side][i].value, FALSE, &fixed);
  for (guint side = 0; side < 2 && self->is_fixed; side++) {
    for (guint32 i = 0; i < group->counts[side]; i++) {
      gst_row_measure_to_fixed (group->points[side][i].value, asof->is_timestamp, &fixed);
      group->points[side][i].value = (GstRowMeasure) fixed + GST_ROW_MEASURE_ZERO;
    }
  }
}

static inline GstRowDistance
measure (const Chain *self, GstRowMeasure one, GstRowMeasure other)
{
  return (GstRowDistance){ MIN (one, other), MAX (one, other),
    self->group.asof->is_timestamp };
}

/* Whether, of two partners of one point, @one is the better. */
static inline gboolean
is_better (
    const Chain *self, const GstRowPoint *points, const Cursor *one, const Cursor *other)
{
  const GstRowDistance *a = &one->distance, *b = &other->distance;
  const gboolean wins_tie = points[one->place].number < points[other->place].number;

  if (self->is_fixed)
    return a->high - a->low < b->high - b->low + wins_tie;
  return wins_tie ? gst_row_distance_is_within (a, b)
                  : !gst_row_distance_is_within (b, a);
}

static inline gboolean
is_near_enough (const Chain *self, const GstRowDistance *distance)
{
  const GstRowAsof *asof = self->group.asof;

  return self->is_fixed && asof->has_tolerance
      ? distance->high - distance->low <= self->tolerance
      : gst_row_asof_is_within (asof, distance->low, distance->high);
}

/* The first free point from @place on, or none. Halves the path that it takes. */
static inline guint32
find_free (const Chain *self, GstRowSide side, guint32 place, guint way)
{
  GstRowPoint *points = self->group.points[side];
  const guint32 count = self->group.counts[side], sign = way == UP ? 1 : -1;

  while (place < count && points[place].skips[way] > 0) {
    const guint32 next = place + sign * points[place].skips[way];

    if (next < count)
      points[place].skips[way] += points[next].skips[way];
    place += sign * points[place].skips[way];
  }
  return place < count ? place : GST_ROW_NO_POINT;
}

/* The first free point with the greatest value before @end. */
static inline guint32
find_free_below (const Chain *self, GstRowSide side, guint32 end)
{
  const guint32 last = find_free (self, side, end - 1, DOWN);

  return last != GST_ROW_NO_POINT
      ? find_free (self, side, self->group.points[side][last].run_start, UP)
      : last;
}

static inline guint32
find_next (const Chain *self, GstRowSide side, guint32 place, guint way)
{
  const GstRowPoint *points = self->group.points[side];
  const guint32 next = find_free (self, side, place + 1, UP);

  return way == UP ||
          (next != GST_ROW_NO_POINT && points[next].run_start == points[place].run_start)
      ? next
      : find_free_below (self, side, points[place].run_start);
}

static inline Cursor
point_at (const Chain *self, GstRowSide side, guint32 place, GstRowMeasure from)
{
  Cursor cursor = { place };

  if (place == GST_ROW_NO_POINT)
    return cursor;
  cursor.distance = measure (self, from, self->group.points[side][place].value);
  return is_near_enough (self, &cursor.distance) ? cursor : (Cursor){ GST_ROW_NO_POINT };
}

/* The number of points that are less than @value, or with @or_equal not greater. */
static guint32
count_before (const Chain *self, GstRowSide side, GstRowMeasure value, gboolean or_equal)
{
  const GstRowPoint *points = self->group.points[side];
  guint32 low = 0, high = self->group.counts[side];

  while (low < high) {
    const guint32 middle = low + (high - low) / 2;

    if (points[middle].value < value || (or_equal && points[middle].value == value))
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

/* For a point at @value that looks among the points of @side. */
static void
start_cursors (const Chain *self, GstRowSide side, GstRowMeasure value, Cursor cursors[2])
{
  const GstRowAsof *asof = self->group.asof;
  const gboolean looks_both_ways = asof->direction == GST_ROW_DIRECTION_NEAREST;
  const gboolean looks_only_down = !looks_both_ways &&
      (asof->direction == GST_ROW_DIRECTION_BACKWARD) == (side == GST_ROW_RIGHT);
  const guint32 middle =
      count_before (self, side, value, looks_only_down == asof->exact_matches);

  cursors[DOWN] = cursors[UP] = (Cursor){ GST_ROW_NO_POINT };
  if (!looks_only_down)
    cursors[UP] = point_at (self, side, find_free (self, side, middle, UP), value);
  if (looks_only_down || looks_both_ways)
    cursors[DOWN] = point_at (self, side,
        find_free_below (self, side,
            looks_both_ways && !asof->exact_matches
                ? count_before (self, side, value, FALSE)
                : middle),
        value);
}

/* Sets the partner of @own, a point of @side, to the best free one that is better than
 * its chooser, or to none. */
static void
choose (const Chain *self, GstRowSide side, GstRowPoint *own)
{
  const GstRowClosestPairs *group = &self->group;
  const GstRowPoint *others = group->points[!side];
  const Cursor chooser = point_at (self, !side, own->chooser, own->value);
  Cursor cursors[2];
  guint32 numbers[2];

  start_cursors (self, !side, own->value, cursors);
  numbers[side] = own->number;
  for (own->partner = GST_ROW_NO_POINT;;) {
    const guint way = cursors[DOWN].place == GST_ROW_NO_POINT ||
        (cursors[UP].place != GST_ROW_NO_POINT &&
            is_better (self, others, &cursors[UP], &cursors[DOWN]));
    const guint32 place = cursors[way].place;
    GstRowPairVerdict verdict;

    if (place == GST_ROW_NO_POINT || place == chooser.place ||
        (chooser.place != GST_ROW_NO_POINT &&
            !is_better (self, others, &cursors[way], &chooser)))
      return;
    numbers[!side] = others[place].number;
    verdict =
        group->test != NULL ? group->test (group->data, numbers) : GST_ROW_PAIR_PASSES;
    if (verdict != GST_ROW_PAIR_IS_REJECTED) {
      own->partner = place;
      own->is_untested = verdict == GST_ROW_PAIR_IS_UNTESTED;
      return;
    }
    cursors[way] =
        point_at (self, !side, find_next (self, !side, place, way), own->value);
  }
}

static void
take (GstRowPoint *point)
{
  point->skips[DOWN] = point->skips[UP] = 1;
}

/* Until the left point at @place has its partner, or can have none. */
static gboolean
follow_chain (const Chain *self, guint32 place, GError **error)
{
  GstRowPoint *const *points = self->group.points;
  GstRowSide side = GST_ROW_LEFT;

  points[side][place].chooser = GST_ROW_NO_POINT;
  while (place != GST_ROW_NO_POINT) {
    GstRowPoint *own = &points[side][place];

    if (g_cancellable_set_error_if_cancelled (self->group.cancellable, error))
      return FALSE;
    choose (self, side, own);
    if (own->partner != GST_ROW_NO_POINT) {
      points[!side][own->partner].chooser = place;
      place = own->partner;
      side = !side;
      continue;
    }
    take (own);
    place = own->partner = own->chooser;
    if (place != GST_ROW_NO_POINT) {
      take (&points[!side][place]);
      own->is_untested = points[!side][place].is_untested;
      place = points[!side][place].chooser;
    }
  }
  return TRUE;
}

gboolean
gst_row_closest_pairs_find (const GstRowClosestPairs *group, GError **error)
{
  Chain self = { *group };

  fix_values (&self);
  for (guint side = 0; side < 2; side++) {
    GstRowPoint *points = group->points[side];

    for (guint32 i = 1; i < group->counts[side]; i++)
      points[i].run_start =
          points[i].value == points[i - 1].value ? points[i - 1].run_start : i;
  }
  for (guint32 place = 0; place < group->counts[GST_ROW_LEFT]; place++)
    if (group->points[GST_ROW_LEFT][place].skips[UP] == 0 &&
        !follow_chain (&self, place, error))
      return FALSE;
  return TRUE;
}
