/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/join/merge/merge-start.h"

#include "ops/join/merge/merge-order.h"
#include "stream/replay.h"
#include "value/number-parse.h"

/* A longer first group is not read to its end before the other side. */
#define MAX_BATCHES 1024
#define MAX_WEIGHT ((gsize) 1 << 20)

/* Whether the keyer's rows all have the key *@first, which is set from the first row. */
static gboolean
continues_group (const GstRowKeyer *keyer, GBytes **first)
{
  for (const GstRowKey *key = keyer->keys; key < keyer->keys + keyer->n_good_rows;
       key++) {
    g_autoptr (GBytes) bytes = g_bytes_new_static (key->bytes, MAX (key->size, 0));

    if (*first == NULL)
      *first = g_bytes_new (key->bytes, MAX (key->size, 0));
    if (key->is_skipped || !g_bytes_equal (bytes, *first))
      return FALSE;
  }
  return TRUE;
}

/* The left's first group if the merge would wait for that, and else a first row. */
static gboolean
read_start (GstRowJoiner *joiner, GstRowSide side, GQueue *batches, GError **error)
{
  g_autoptr (GBytes) first = NULL;
  GstRowBatch *batch;
  gsize weight = 0;
  const gboolean needs_only_row = side == GST_ROW_RIGHT ||
      joiner->rules.keeps_one_partner || joiner->sides[GST_ROW_RIGHT].must_be_unique;

  do {
    if (gst_row_joiner_read (joiner, side, joiner->demand, &batch, error) !=
        GST_ROW_STEP_GO_ON)
      return FALSE;
    if (batch == NULL)
      break;
    g_queue_push_tail (batches, batch);
    weight += batch->n_rows > 1 ? batch->owner.weight : 0;
  } while (needs_only_row ? batch->n_rows == 0
                          : continues_group (joiner->sides[side].keyer, &first) &&
              batches->length < MAX_BATCHES && weight < MAX_WEIGHT);
  return TRUE;
}

/* The decimals of a table or a Parquet file, such as 1.50, sort as their plain spellings.
 */
static gboolean
is_respelled (const GstRowKeyer *keyer, const GstRowBatch *batch, guint part)
{
  return gst_row_keyer_get_formula (keyer, part) == NULL &&
      gst_row_column_has_free_spelling (
          gst_row_schema_describe (batch->schema, keyer->names[part])) &&
      gst_row_number_is_respelled (gst_row_keyer_get_cell (keyer, batch->records, part));
}

static gboolean
starts_respelled (const GstRowKeyer *keyer, const GQueue *batches)
{
  const GList *link = batches->head;

  while (link != NULL && ((const GstRowBatch *) link->data)->n_rows == 0)
    link = link->next;
  for (guint i = 0; link != NULL && i < keyer->n_keys; i++)
    if (keyer->types[i] == GST_ROW_KEY_TYPE_NUMBER && is_respelled (keyer, link->data, i))
      return TRUE;
  return FALSE;
}

gboolean
gst_row_merge_settle_key_types (GstRowJoiner *joiner, GError **error)
{
  GQueue batches[2] = { G_QUEUE_INIT, G_QUEUE_INIT };
  gboolean is_read = TRUE, must_sort = FALSE;

  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++) {
    joiner->sides[side].keyer->warnings = (GstRowWarnings){ NULL };
    is_read = is_read && read_start (joiner, side, &batches[side], error);
  }
  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++) {
    GstRowJoinSide *own = &joiner->sides[side];

    must_sort |= starts_respelled (own->keyer, &batches[side]);
    own->input = gst_row_replay_new (&batches[side], own->input);
    own->keyer->warnings = joiner->listener.warnings;
    memset (own->keyer->learned, 0, gst_row_learned_size (own->keyer->n_conventions));
    g_ptr_array_set_size (joiner->stats.sides[side].sample_keys, 0);
  }

  gst_row_merge_allow_orders (joiner, !must_sort);
  if (must_sort)
    gst_row_joiner_sort_inputs (joiner);
  else if (joiner->awaits_bad_row_filter)
    gst_row_joiner_skip_bad_rows (joiner, GST_ROW_REQUIRE_KEY_ORDER);
  return is_read;
}

void
gst_row_merge_skip_bad_rows (GstRowJoiner *joiner, const GstRowJoinOptions *options)
{
  GstRowRequiredOrder order = GST_ROW_REQUIRE_KEY_ORDER;

  if (options->check_order == GST_ROW_CHECK_ORDER_NONE)
    order = GST_ROW_REQUIRE_NO_ORDER;
  else if (joiner->rules.is_asof && options->asof.order == GST_ROW_ASOF_ORDER_ASOF)
    order = GST_ROW_REQUIRE_ASOF_ORDER;
  joiner->awaits_bad_row_filter = order == GST_ROW_REQUIRE_KEY_ORDER &&
      joiner->awaits_key_types && joiner->sides[GST_ROW_LEFT].keyer->n_keys > 0;
  gst_row_joiner_skip_bad_rows (
      joiner, joiner->awaits_bad_row_filter ? GST_ROW_REQUIRE_NO_ORDER : order);
}
