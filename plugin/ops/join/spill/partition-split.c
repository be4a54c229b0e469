/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Rows with several keys are split by a further hash, and the commonest key gets the
 * first part to itself. The rows of one key can be split only by their as-of values, and
 * only if a row's closest is its partner. Each part then also gets the closest row on
 * either side of its values. */
#include "ops/join/spill/partition-join.h"
#include "spill/packed-row.h"

#define SAMPLES_PER_PART 32

/* Few values that repeat, and their neighbours, could be split without end. */
#define MAX_VALUE_DEPTH 6

struct _GstRowSplit {
  const GstRowPartitionJoin *join;
  GstRowPartitionPair pair;
  GstRowBlock *common; /* a GstRowPacked with the commonest key, or NULL to go by value */
  GArray *starts;      /* the least value of each part after the first */
};

void
gst_row_split_free (GstRowSplit *self)
{
  g_clear_pointer (&self->common, gst_row_owner_unref);
  g_array_unref (self->starts);
  g_free (self);
}

static GstRowKey
get_common_key (const GstRowSplit *self)
{
  return gst_row_packed_key ((const GstRowPacked *) self->common->data);
}

static gboolean
read_rows (const GstRowSplit *self, GstRowSide side, guint extent,
    GstRowPartitionRows *rows, GError **error)
{
  return !g_cancellable_set_error_if_cancelled (self->join->joiner->cancellable, error) &&
      gst_row_partition_read (
          side == self->join->probe ? self->pair.probes : self->pair.held,
          &self->join->formats[side], extent, rows, error);
}

static guint
count_extents (const GstRowSplit *self, GstRowSide side)
{
  return (side == self->join->probe ? self->pair.probes : self->pair.held)
      ->frames.extents->len;
}

/* Choosing */

/* Boyer and Moore's majority vote, on a sample of the extents. */
static gboolean
find_common_key (GstRowSplit *self, GError **error)
{
  const GstRowSide side = !self->join->probe;
  const guint stride = count_extents (self, side) / SAMPLES_PER_PART + 1;
  guint64 lead = 0;

  self->common = gst_row_block_new (0);
  for (guint extent = 0; extent < count_extents (self, side); extent += stride) {
    g_auto (GstRowPartitionRows) rows = { NULL };

    if (!read_rows (self, side, extent, &rows, error))
      return FALSE;
    for (const GstRowKey *key = rows.keys.keys; key < rows.keys.keys + rows.keys.n_rows;
         key++) {
      GstRowKey common;

      if (lead == 0)
        gst_row_pack (&self->common, &gst_row_padding, key);
      common = get_common_key (self);
      lead += gst_row_key_equal (key, &common) ? 1 : -1;
    }
  }
  return TRUE;
}

static int
compare_values (const void *one, const void *other)
{
  const GstRowMeasure a = *(const GstRowMeasure *) one,
                      b = *(const GstRowMeasure *) other;

  return (a > b) - (a < b);
}

/* Leaves no starts if the sample has but one value. */
static gboolean
find_starts (GstRowSplit *self, GError **error)
{
  const GstRowSide side = !self->join->probe;
  const guint64 stride =
      self->pair.held->n_rows / ((guint64) self->join->n_splits * SAMPLES_PER_PART) + 1;
  g_autoptr (GArray) sample = g_array_new (FALSE, FALSE, sizeof (GstRowMeasure));
  const GstRowMeasure *values;
  guint64 row = 0;

  for (guint extent = 0; extent < count_extents (self, side); extent++) {
    g_auto (GstRowPartitionRows) rows = { NULL };

    if (!read_rows (self, side, extent, &rows, error))
      return FALSE;
    for (; row < rows.keys.n_rows; row += stride)
      if (!rows.keys.measures[0][row].is_skipped)
        g_array_append_vals (sample,
            &(GstRowMeasure){ gst_row_key_measure (&rows.keys.measures[0][row]) }, 1);
    row -= rows.keys.n_rows;
  }
  g_array_sort (sample, compare_values);
  values = (const GstRowMeasure *) sample->data;
  for (guint part = 1, last = 0; part < self->join->n_splits && sample->len > 0; part++) {
    const guint at = (guint64) sample->len * part / self->join->n_splits;

    if (values[at] != values[last])
      g_array_append_val (self->starts, values[last = at]);
  }
  return TRUE;
}

gboolean
gst_row_split_choose (const GstRowPartitionJoin *join, GstRowPartitionPair pair,
    GstRowSplit **split, GError **error)
{
  g_autoptr (GstRowSplit) self = g_new (GstRowSplit, 1);
  const GstRowJoinRules *rules = &join->joiner->rules;

  *self = (GstRowSplit){ join, pair, NULL,
    g_array_new (FALSE, FALSE, sizeof (GstRowMeasure)) };
  if (!pair.has_one_key && !find_common_key (self, error))
    return FALSE;
  if (pair.has_one_key && rules->is_asof && join->search->is_whole &&
      !rules->counts_keys && pair.depth < MAX_VALUE_DEPTH && !find_starts (self, error))
    return FALSE;
  if (self->common != NULL || self->starts->len > 0)
    *split = g_steal_pointer (&self);
  return TRUE;
}

gboolean
gst_row_split_leaves_one_key (const GstRowSplit *self, guint part)
{
  return self->common == NULL || part == 0;
}

/* Routing */

static guint8
route_value (const GstRowSplit *self, GstRowMeasure value)
{
  guint low = 0, high = self->starts->len;

  while (low < high) {
    const guint middle = (low + high) / 2;

    if (g_array_index (self->starts, GstRowMeasure, middle) <= value)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

void
gst_row_split_route (const GstRowSplit *self, const GstRowKeys *keys, guint8 *routes)
{
  GstRowKey common;

  if (self->common == NULL) {
    for (guint row = 0; row < keys->n_rows; row++)
      routes[row] = route_value (self, gst_row_key_measure (&keys->measures[0][row]));
    return;
  }
  common = get_common_key (self);
  gst_row_route_by_hash (keys->keys, keys->n_rows, self->join->n_splits - 1,
      self->pair.depth + 1, 0, routes);
  for (guint row = 0; row < keys->n_rows; row++)
    routes[row] = gst_row_key_equal (&keys->keys[row], &common) ? 0 : routes[row] + 1;
}

/* Applying */

static gboolean
add_rows (GstRowPartitions *parts, const GstRowPartitionRows *rows, guint start,
    guint count, const guint8 *routes, GError **error)
{
  GstRowKeys keys = { .keys = rows->keys.keys + start, count };
  GstRowScatter *scatter;
  gboolean is_added;

  for (guint i = 0; i < G_N_ELEMENTS (keys.measures); i++)
    keys.measures[i] =
        rows->keys.measures[i] != NULL ? rows->keys.measures[i] + start : NULL;
  scatter = gst_row_scatter_new (&parts->format, parts->count,
      rows->batch->records + start, &keys, rows->offsets + start, routes);
  is_added = gst_row_partitions_add (parts, rows->tags[start], scatter, error);
  gst_row_owner_unref (scatter);
  return is_added;
}

/* The row of a part that the parts before it, or those after it, would choose. */
typedef struct {
  gboolean is_found;
  GstRowMeasure value;
  guint extent, row;
} Edge;

static void
note_edges (
    Edge (*edges)[2], const GstRowPartitionRows *rows, guint extent, const guint8 *routes)
{
  for (guint row = 0; row < rows->keys.n_rows; row++) {
    const GstRowKey *measure = &rows->keys.measures[0][row];
    const Edge own = { TRUE, gst_row_key_measure (measure), extent, row };
    Edge *least = &edges[routes[row]][0], *greatest = &edges[routes[row]][1];

    if (!measure->is_skipped && (!least->is_found || own.value < least->value))
      *least = own;
    if (!measure->is_skipped && (!greatest->is_found || own.value >= greatest->value))
      *greatest = own;
  }
}

/* Each part has rows, since its start is the value of one. */
static gboolean
add_edges (
    const GstRowSplit *self, GstRowPartitions *parts, Edge (*edges)[2], GError **error)
{
  for (guint part = 0; part < parts->count; part++) {
    for (guint is_greatest = 0; is_greatest < 2; is_greatest++) {
      const Edge *edge = &edges[part][is_greatest];
      const guint8 neighbour = is_greatest ? part + 1 : part - 1;
      g_auto (GstRowPartitionRows) rows = { NULL };

      if (neighbour < parts->count &&
          (!read_rows (self, !self->join->probe, edge->extent, &rows, error) ||
              !add_rows (parts, &rows, edge->row, 1, &neighbour, error)))
        return FALSE;
    }
  }
  return TRUE;
}

GstRowPartitions *
gst_row_split_apply (const GstRowSplit *self, GstRowSide side, GError **error)
{
  const GstRowPartitionJoin *join = self->join;
  const gboolean is_held = side != join->probe,
                 has_edges = is_held && self->common == NULL;
  g_autoptr (GstRowPartitions) parts = gst_row_partitions_new (join->formats[side],
      self->common != NULL ? join->n_splits : self->starts->len + 1, join->file,
      is_held ? join->extent_size : gst_row_partition_join_get_probe_extent_size (join));
  Edge edges[GST_ROW_MAX_PARTITIONS][2] = { 0 };

  for (guint extent = 0; extent < count_extents (self, side); extent++) {
    g_auto (GstRowPartitionRows) rows = { NULL };
    g_autofree guint8 *routes = NULL;

    if (!read_rows (self, side, extent, &rows, error))
      return NULL;
    routes = g_malloc (rows.keys.n_rows);
    gst_row_split_route (self, &rows.keys, routes);
    if (has_edges)
      note_edges (edges, &rows, extent, routes);
    for (guint start = 0, end = 1; start < rows.keys.n_rows; start = end++) {
      while (end < rows.keys.n_rows && rows.tags[end] == rows.tags[start])
        end++;
      if (!add_rows (parts, &rows, start, end - start, routes + start, error))
        return NULL;
    }
  }
  return (!has_edges || add_edges (self, parts, edges, error)) &&
          gst_row_partitions_flush (parts, error)
      ? g_steal_pointer (&parts)
      : NULL;
}
