/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/apply/edit.h"

/* A later change is never older, so it applies whenever an earlier one does. */
static void
mark_needed (const GArray *steps, guint n_columns, guint8 *is_needed)
{
  g_autofree guint8 *kinds_seen = g_malloc0 (n_columns + 1);
  gboolean is_change_needed = FALSE, is_deleted = FALSE;

  for (guint i = steps->len; i-- > 0;) {
    const GstRowEditStep *step = &g_array_index (steps, GstRowEditStep, i);

    if (step->kind == GST_ROW_EDIT_CHANGE) {
      is_needed[i] = is_change_needed;
      is_change_needed = FALSE;
      if (is_deleted)
        return;
    } else if (step->kind == GST_ROW_EDIT_DELETE) {
      is_needed[i] = is_change_needed = is_deleted = TRUE;
    } else if (!(kinds_seen[step->index] & 1 << step->kind)) {
      kinds_seen[step->index] |= 1 << step->kind;
      is_needed[i] = is_change_needed = TRUE;
    }
  }
}

void
gst_row_edit_compact (GstRowBlock **edit, guint n_columns)
{
  g_autoptr (GstRowBlock) whole = *edit;
  g_autoptr (GArray) steps = g_array_new (FALSE, FALSE, sizeof (GstRowEditStep));
  g_autofree guint8 *is_needed = NULL;

  for (const char *at = whole->data; at < whole->data + whole->size;) {
    const GstRowEditStep step = gst_row_edit_take (&at);

    g_array_append_val (steps, step);
  }
  is_needed = g_malloc0 (steps->len);
  mark_needed (steps, n_columns, is_needed);
  *edit = gst_row_block_new (whole->size);
  for (guint i = 0; i < steps->len; i++) {
    const GstRowEditStep *step = &g_array_index (steps, GstRowEditStep, i);

    if (is_needed[i])
      gst_row_edit_append (edit, step->kind, step->index, step->cell);
  }
}
