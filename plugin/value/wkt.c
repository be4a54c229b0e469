/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "value/wkt.h"

#include <math.h>

#include "value/binary-float.h"
#include "value/number-write.h"
#include "value/text-cursor.h"

#define MAX_DEPTH 16
#define LITTLE_ENDIAN_MARK 1
#define DIMENSIONS_STEP 1000 /* in a type's number */
#define EMPTY_COORDINATE G_GUINT64_CONSTANT (0x7ff8000000000000)

/* The types of the first three's collections follow in their order. */
enum {
  ANY,
  POINT,
  LINE,
  POLYGON,
  COLLECTION = 7
};

static const char *const types[] = { NULL, "POINT", "LINESTRING", "POLYGON", "MULTIPOINT",
  "MULTILINESTRING", "MULTIPOLYGON", "GEOMETRYCOLLECTION" };
static const char *const dimensions[] = { " ", " Z ", " M ", " ZM " };

/* Reads one form and appends the other. */
typedef struct {
  GstRowCursor in;
  GstRowBlock **out;
} Converter;

static guint
count_coordinates (guint dimension)
{
  return 2 + (dimension & 1) + dimension / 2;
}

/* Binary to text */

static gboolean
take_bytes (Converter *self, void *value, gsize size)
{
  if ((gsize) (self->in.end - self->in.at) < size)
    return FALSE;
  memcpy (value, self->in.at, size);
  self->in.at += size;
  return TRUE;
}

static gboolean
put (Converter *self, const char *text)
{
  gst_row_block_append (self->out, text, strlen (text));
  return TRUE;
}

static gboolean
write_position (Converter *self, guint dimension)
{
  for (guint i = 0; i < count_coordinates (dimension); i++) {
    double value;

    if (!take_bytes (self, &value, sizeof value) || !isfinite (value))
      return FALSE;
    put (self, i > 0 ? " " : "");
    gst_row_float_write (value, sizeof value, GST_ROW_FLOAT_STYLE, self->out);
  }
  return TRUE;
}

static gboolean
write_point (Converter *self, guint dimension, gboolean is_bare)
{
  Converter ahead = *self;
  guint n_empty = 0;
  guint64 bits;

  for (guint i = 0; i < count_coordinates (dimension); i++)
    n_empty += take_bytes (&ahead, &bits, sizeof bits) && bits == EMPTY_COORDINATE;
  if (n_empty < count_coordinates (dimension))
    return put (self, is_bare ? "" : "(") && write_position (self, dimension) &&
        put (self, is_bare ? "" : ")");
  *self = ahead;
  return put (self, "EMPTY");
}

static gboolean write_geometry (Converter *self, guint32 wanted, guint depth);

static gboolean
write_parts (Converter *self, guint type, guint dimension, guint depth)
{
  guint32 count;

  if (!take_bytes (self, &count, sizeof count))
    return FALSE;
  for (guint32 i = 0; i < count; i++) {
    put (self, i > 0 ? ", " : "(");
    if (!(type == LINE ? write_position (self, dimension)
                : type == POLYGON
                ? write_parts (self, LINE, dimension, depth)
                : write_geometry (self,
                      type == COLLECTION ? ANY
                                         : dimension * DIMENSIONS_STEP + type - POLYGON,
                      depth + 1)))
      return FALSE;
  }
  return put (self, count > 0 ? ")" : "EMPTY");
}

/* One whose number is @wanted goes without its name. */
static gboolean
write_geometry (Converter *self, guint32 wanted, guint depth)
{
  guint type, dimension;
  guint32 number;
  guint8 order;

  if (depth > MAX_DEPTH || !take_bytes (self, &order, 1) || order != LITTLE_ENDIAN_MARK ||
      !take_bytes (self, &number, sizeof number) || (wanted != ANY && number != wanted))
    return FALSE;
  type = number % DIMENSIONS_STEP;
  dimension = number / DIMENSIONS_STEP;
  if (type == ANY || type > COLLECTION || dimension >= G_N_ELEMENTS (dimensions))
    return FALSE;
  if (wanted == ANY) {
    put (self, types[type]);
    put (self, dimensions[dimension]);
  }
  return type == POINT ? write_point (self, dimension, wanted != ANY)
                       : write_parts (self, type, dimension, depth);
}

gboolean
gst_row_wkt_write (const char *bytes, gsize size, GstRowBlock **out)
{
  Converter self = { { bytes, bytes + size }, out };
  const gsize start = (*out)->size;

  if (write_geometry (&self, ANY, 0) && gst_row_cursor_is_done (&self.in))
    return TRUE;
  (*out)->size = start;
  return FALSE;
}

/* Text to binary */

static gboolean
take (Converter *self, const char *word)
{
  const gsize size = strlen (word);

  gst_row_cursor_skip_spaces (&self->in);
  if ((gsize) (self->in.end - self->in.at) < size ||
      g_ascii_strncasecmp (self->in.at, word, size) != 0)
    return FALSE;
  self->in.at += size;
  return TRUE;
}

static gboolean
parse_position (Converter *self, guint dimension)
{
  for (guint i = 0; i < count_coordinates (dimension); i++) {
    GstRowNumber number;
    GstRowCell cell;
    double value;

    gst_row_cursor_skip_spaces (&self->in);
    cell = (GstRowCell){ self->in.at, 0, GST_ROW_SPELLING_TEXT };
    for (; strchr (" ,)", gst_row_cursor_peek (&self->in, 0)) == NULL; self->in.at++)
      cell.size++;
    if (cell.size == 0 ||
        !gst_row_number_parse (&number, cell, GST_ROW_DECIMAL_MARK_POINT, NULL, NULL) ||
        !gst_row_float_store (&number, *cell.bytes == '-', sizeof value, &value))
      return FALSE;
    gst_row_block_append (self->out, &value, sizeof value);
  }
  return TRUE;
}

static gboolean
parse_point (Converter *self, guint dimension)
{
  if (take (self, "("))
    return parse_position (self, dimension) && take (self, ")");
  if (!take (self, "EMPTY"))
    return parse_position (self, dimension);
  for (guint i = 0; i < count_coordinates (dimension); i++)
    gst_row_block_append (self->out, &(guint64){ EMPTY_COORDINATE }, sizeof (guint64));
  return TRUE;
}

static gboolean parse_geometry (
    Converter *self, guint type, guint dimension, guint depth);

static gboolean
parse_parts (Converter *self, guint type, guint dimension, guint depth)
{
  const gsize start = (*self->out)->size;
  guint32 count = 0;

  gst_row_block_append (self->out, &count, sizeof count);
  if (!take (self, "("))
    return take (self, "EMPTY");
  do {
    if (!(type == LINE ? parse_position (self, dimension)
                : type == POLYGON
                ? parse_parts (self, LINE, dimension, depth)
                : parse_geometry (self, type == COLLECTION ? ANY : type - POLYGON,
                      dimension, depth + 1)))
      return FALSE;
    count++;
  } while (take (self, ","));
  memcpy ((*self->out)->data + start, &count, sizeof count);
  return take (self, ")");
}

static gboolean
parse_geometry (Converter *self, guint type, guint dimension, guint depth)
{
  if (type == ANY) {
    for (type = POINT; type <= COLLECTION && !take (self, types[type]);)
      type++;
    dimension = take (self, "Z") ? 1 : 0;
    dimension += take (self, "M") ? 2 : 0;
  }
  if (type > COLLECTION || depth > MAX_DEPTH)
    return FALSE;
  gst_row_block_append_byte (self->out, LITTLE_ENDIAN_MARK);
  gst_row_block_append (
      self->out, &(guint32){ dimension * DIMENSIONS_STEP + type }, sizeof (guint32));
  return type == POINT ? parse_point (self, dimension)
                       : parse_parts (self, type, dimension, depth);
}

gboolean
gst_row_wkt_parse (GstRowCell cell, GstRowBlock **out)
{
  Converter self = { gst_row_cursor_make (cell), out };

  return parse_geometry (&self, ANY, 0, 0) && gst_row_cursor_is_done (&self.in);
}
