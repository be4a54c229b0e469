/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/arrow/arrow-cell.h"

#include <math.h>

#include "formats/arrow/json-cell.h"
#include "formats/jsonl/jsonl.h"
#include "value/binary-float.h"
#include "value/date-write.h"
#include "value/hex.h"
#include "value/interval.h"
#include "value/number-write.h"
#include "value/wkt.h"

static void
append_word (GstRowArrowSpeller *self, const char *word)
{
  gst_row_block_append (&self->out, word, strlen (word));
}

static GstRowSpelling
note_fault (GstRowArrowSpeller *self, GstRowArrowFault fault)
{
  self->fault = fault;
  return GST_ROW_ARROW_BAD;
}

static gboolean
has_room (const GstRowArrowSpeller *self, gsize size)
{
  return size <= GST_ROW_MAX_ROW_SIZE &&
      self->out->size - self->row_start + size <= GST_ROW_MAX_ROW_SIZE;
}

/* Plain values */

static GstRowInstant
load_time (const GstRowArrowType *type, const void *value)
{
  __int128_t wide;
  GstRowInstant time;

  if (type->width < sizeof wide)
    return gst_row_instant_from_ticks (
        gst_row_arrow_get_integer (type, value, 0), type->ticks);
  memcpy (&wide, value, sizeof wide);
  time = gst_row_instant_from_ticks ((gint64) (wide % type->ticks), type->ticks);
  time.second += (gint64) CLAMP (wide / type->ticks, G_MININT64 / 2, G_MAXINT64 / 2);
  return time;
}

static gboolean
spell_infinity (const GstRowArrowType *type, const void *value, GstRowBlock **out)
{
  const gint64 greatest = type->width == sizeof (gint32) ? G_MAXINT32 : G_MAXINT64;
  const gint64 count = gst_row_arrow_get_integer (type, value, 0);

  if (count != greatest && count != -greatest)
    return FALSE;
  gst_row_date_write (count / greatest * GST_ROW_INFINITE_DAY, out);
  return TRUE;
}

static gboolean
spell_temporal (GstRowArrowSpeller *self, const GstRowArrowType *type, const void *value)
{
  GstRowInstant time = load_time (type, value);
  const gint64 day = type->kind == GST_ROW_ARROW_DATE
      ? time.second
      : gst_row_second_to_day (time.second);

  if (type->has_infinity && spell_infinity (type, value, &self->out))
    return TRUE;
  if (day > GST_ROW_MAX_DAY || day < -GST_ROW_MAX_DAY)
    return FALSE;
  switch (type->kind) {
    case GST_ROW_ARROW_DATE:
      gst_row_date_write (day, &self->out);
      return time.nanosecond == 0;
    case GST_ROW_ARROW_TIMESTAMP:
      if (type->local_zone != NULL)
        gst_row_instant_write_local (time, type->local_zone, &self->out);
      else
        gst_row_instant_write (time, type->has_zone, &self->out);
      return TRUE;
    case GST_ROW_ARROW_TIME:
      if (day != 0 && (time.second != GST_ROW_SECONDS_A_DAY || time.nanosecond > 0))
        return FALSE;
      break;
    default: /* as pandas does: -1 days +23:00:00 */
      gst_row_scaled_write (day, 0, &self->out);
      append_word (self, day < 0 ? " days +" : " days ");
      time.second -= day * GST_ROW_SECONDS_A_DAY;
  }
  gst_row_time_write (time, &self->out);
  append_word (self, type->has_zone ? "+00" : "");
  return TRUE;
}

static GstRowInterval
load_interval (const void *value, guint width)
{
  GstRowInterval interval = { 0 };

  memcpy (&interval, value, width);
  if (width == 2 * sizeof (gint32)) /* days and milliseconds */
    return (GstRowInterval){ 0, interval.months,
      interval.days * G_GINT64_CONSTANT (1000000) };
  return interval;
}

static GstRowSpelling
spell_integer (GstRowArrowSpeller *self, const GstRowArrowType *type, const void *value)
{
  const gint64 number = gst_row_arrow_get_integer (type, value, 0);

  if (type->meaning == GST_ROW_ARROW_PERIOD)
    return gst_row_period_write (type->period, number, &self->out)
        ? GST_ROW_SPELLING_TEXT
        : note_fault (self, GST_ROW_ARROW_FAULT_RANGE);
  gst_row_scaled_write (
      type->kind == GST_ROW_ARROW_UNSIGNED ? (__int128_t) (guint64) number : number, 0,
      &self->out);
  return GST_ROW_SPELLING_JSON;
}

/* A whole number has a point or an exponent, so that it stays a float without its column.
 * A narrow one has all its digits, so that it matches the same integer. */
static GstRowSpelling
spell_float (GstRowArrowSpeller *self, double number, guint width)
{
  const gboolean is_whole =
      !(fabs (number) < 0x1p53) || number == (double) (gint64) number;
  const gsize start = self->out->size;

  gst_row_float_write (number, is_whole && fabs (number) < 0x1p53 ? sizeof number : width,
      GST_ROW_FLOAT_STYLE, &self->out);
  if (!isfinite (number))
    return GST_ROW_SPELLING_TEXT;
  if (is_whole && memchr (self->out->data + start, 'e', self->out->size - start) == NULL)
    append_word (self, ".0");
  return GST_ROW_SPELLING_JSON;
}

static GstRowSpelling
spell_plain (
    GstRowArrowSpeller *self, const GstRowArrowType *type, const char *value, gsize size)
{
  if (!has_room (self, size))
    return note_fault (self, GST_ROW_ARROW_FAULT_SIZE);
  switch (type->kind) {
    case GST_ROW_ARROW_SIGNED:
    case GST_ROW_ARROW_UNSIGNED:
      return spell_integer (self, type, value);
    case GST_ROW_ARROW_FLOAT:
      return spell_float (self, gst_row_float_load (value, type->width), type->width);
    case GST_ROW_ARROW_DECIMAL:
      gst_row_wide_write ((const guint8 *) value, type->width, type->scale, &self->out);
      return GST_ROW_SPELLING_JSON;
    case GST_ROW_ARROW_TEXT:
      gst_row_block_append (&self->out, value, size);
      if (type->meaning == GST_ROW_ARROW_JSON &&
          gst_row_cell_is_json ((GstRowCell){ value, size }, &self->scratch))
        return GST_ROW_SPELLING_JSON;
      break;
    case GST_ROW_ARROW_BINARY:
      if (type->meaning == GST_ROW_ARROW_GEOMETRY &&
          gst_row_wkt_write (value, size, &self->out))
        break;
      append_word (self, "\\x");
      gst_row_hex_write (value, size, &self->out);
      break;
    case GST_ROW_ARROW_UUID:
      gst_row_uuid_write (value, &self->out);
      break;
    case GST_ROW_ARROW_INTERVAL:
      gst_row_interval_write (load_interval (value, type->width), &self->out);
      break;
    default:
      if (!spell_temporal (self, type, value))
        return note_fault (self, GST_ROW_ARROW_FAULT_RANGE);
  }
  return GST_ROW_SPELLING_TEXT;
}

/* Returns where a list starts among its items, or a value in its buffer. */
static gint64
find_range (
    const GstRowArrowType *type, const ArrowArray *array, gint64 slot, gint64 *size)
{
  gint64 start;

  if (type->layout == GST_ROW_ARROW_FIXED) {
    *size = type->width;
    return slot * type->width;
  }
  start = gst_row_arrow_get_integer (type, array->buffers[1], slot);
  *size = type->layout == GST_ROW_ARROW_VIEWS
      ? gst_row_arrow_get_integer (type, array->buffers[2], slot)
      : gst_row_arrow_get_integer (type, array->buffers[1], slot + 1) - start;
  return start;
}

static const char *
find_bytes (
    const GstRowArrowType *type, const ArrowArray *array, gint64 slot, gint64 *size)
{
  const char *values = array->buffers[type->layout == GST_ROW_ARROW_OFFSETS ? 2 : 1];
  GstRowArrowView view;

  if (type->layout != GST_ROW_ARROW_VIEWS) {
    gint64 start = find_range (type, array, slot, size);

    return *size > 0 ? values + start : "";
  }
  values += slot * sizeof view;
  memcpy (&view, values, sizeof view);
  *size = view.size;
  if (view.size <= GST_ROW_ARROW_INLINE_SIZE)
    return values + offsetof (GstRowArrowView, prefix);
  return (const char *) array->buffers[2 + view.buffer] + view.offset;
}

/* Nested values */

/* Makes a JSON string of what was written from @start on. */
static void
enquote (GstRowArrowSpeller *self, gsize start)
{
  const gsize size = self->out->size - start;
  const char *text = memcpy (
      gst_row_block_reserve (&self->scratch, size), self->out->data + start, size);

  self->out->size = start;
  gst_row_json_append_string (
      (GstRowCell){ text, size, GST_ROW_SPELLING_TEXT }, &self->out);
}

/* Whether a value of the JSON type can be told from a missing one, from text that is no
 * JSON, and from the space around it. Any other goes in quotes. */
static gboolean
can_stand_bare (const char *json, gsize size)
{
  return *json != '"' && *json != 'n' && !g_ascii_isspace (*json) &&
      !g_ascii_isspace (json[size - 1]);
}

/* A key that is not text becomes its JSON, as text. */
static gboolean
append_json (GstRowArrowSpeller *self, const GstRowArrowNode *node,
    const ArrowArray *array, gint64 index, gboolean is_key)
{
  const gsize start = self->out->size;
  const GstRowSpelling spelling = gst_row_arrow_spell_cell (self, node, array, index);

  if (spelling == GST_ROW_ARROW_BAD)
    return FALSE;
  if (spelling == GST_ROW_SPELLING_NULL)
    append_word (self, "null");
  if (spelling == GST_ROW_SPELLING_TEXT || is_key ||
      (spelling == GST_ROW_SPELLING_JSON && node->type.meaning == GST_ROW_ARROW_JSON &&
          !can_stand_bare (self->out->data + start, self->out->size - start)))
    enquote (self, start);
  self->fault = GST_ROW_ARROW_FAULT_SIZE;
  return has_room (self, 0);
}

static gboolean
append_entry (GstRowArrowSpeller *self, const GstRowArrowNode *node,
    const ArrowArray *array, gint64 index)
{
  if (!append_json (
          self, &node->children[0], array->children[0], array->offset + index, TRUE))
    return FALSE;
  gst_row_block_append_byte (&self->out, ':');
  return append_json (
      self, &node->children[1], array->children[1], array->offset + index, FALSE);
}

static GstRowSpelling
spell_items (GstRowArrowSpeller *self, const GstRowArrowNode *node,
    const ArrowArray *array, gint64 slot)
{
  const gboolean is_map = node->type.kind == GST_ROW_ARROW_MAP;
  gint64 size, start = find_range (&node->type, array, slot, &size);

  gst_row_block_append_byte (&self->out, is_map ? '{' : '[');
  for (gint64 i = start; i < start + size; i++) {
    if (i > start)
      gst_row_block_append_byte (&self->out, ',');
    if (!(is_map ? append_entry (self, node->children, array->children[0], i)
                 : append_json (self, node->children, array->children[0], i, FALSE)))
      return GST_ROW_ARROW_BAD;
  }
  gst_row_block_append_byte (&self->out, is_map ? '}' : ']');
  return GST_ROW_SPELLING_JSON;
}

static GstRowSpelling
spell_members (GstRowArrowSpeller *self, const GstRowArrowNode *node,
    const ArrowArray *array, gint64 slot)
{
  gst_row_block_append_byte (&self->out, node->is_tuple ? '[' : '{');
  for (guint i = 0; i < node->n_children; i++) {
    const GstRowArrowNode *child = &node->children[i];

    if (i > 0)
      gst_row_block_append_byte (&self->out, ',');
    if (!node->is_tuple)
      gst_row_block_append (&self->out, child->label->data, child->label->size);
    if (!append_json (self, child, array->children[i], slot, FALSE))
      return GST_ROW_ARROW_BAD;
  }
  gst_row_block_append_byte (&self->out, node->is_tuple ? ']' : '}');
  return GST_ROW_SPELLING_JSON;
}

GstRowSpelling
gst_row_arrow_spell_cell (GstRowArrowSpeller *self, const GstRowArrowNode *node,
    const ArrowArray *array, gint64 index)
{
  const GstRowArrowType *type = &node->type;
  const gint64 slot = array->offset + index;
  const guint8 *validity;
  const char *bytes;
  gint64 size;

  if (index < 0 || index >= array->length)
    return note_fault (self, GST_ROW_ARROW_FAULT_INDEX);
  if (type->kind == GST_ROW_ARROW_NULL ||
      ((validity = gst_row_arrow_get_validity (array)) != NULL &&
          !gst_row_arrow_get_bit (validity, slot)))
    return GST_ROW_SPELLING_NULL;
  if (array->dictionary != NULL)
    return gst_row_arrow_spell_cell (self, node, array->dictionary,
        gst_row_arrow_get_integer (&node->index, array->buffers[1], slot));
  if (type->kind == GST_ROW_ARROW_BOOLEAN) {
    append_word (
        self, gst_row_arrow_get_bit (array->buffers[1], slot) ? "true" : "false");
    return GST_ROW_SPELLING_JSON;
  }
  if (type->kind >= GST_ROW_ARROW_LIST)
    return (type->kind == GST_ROW_ARROW_STRUCT ? spell_members : spell_items) (
        self, node, array, slot);
  bytes = find_bytes (type, array, slot, &size);
  return spell_plain (self, type, bytes, size);
}
