/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The slots and numbers are those of Message.fbs and Schema.fbs in apache/arrow. */
#include "formats/parquet/ipc-schema.h"

#include "formats/parquet/flatbuffer.h"

#define CONTINUATION 0xffffffff
#define VERSION_5 4
#define HEADER_IS_SCHEMA 1

enum {
  MESSAGE_VERSION,
  MESSAGE_HEADER_TYPE,
  MESSAGE_HEADER,
  SCHEMA_FIELDS = 1,
  DICTIONARY_ID = 0,
  DICTIONARY_INDEX_TYPE,
};

/* The slots of Field. */
enum {
  NAME,
  NULLABLE,
  TYPE_TAG,
  TYPE,
  DICTIONARY,
  CHILDREN,
  METADATA,
  N_FIELD_SLOTS,
};

/* The members of the union Type that have parameters. */
enum {
  INT = 2,
  FLOAT,
  DECIMAL = 7,
  DATE,
  TIME,
  TIMESTAMP,
  FIXED_BINARY = 15,
  FIXED_LIST,
  DURATION = 18,
};

/* And the others. */
static const char *const plain_formats[] = { [1] = "n",
  [4] = "z",
  [5] = "u",
  [6] = "b",
  [12] = "+l",
  [13] = "+s",
  [17] = "+m",
  [19] = "Z",
  [20] = "U",
  [21] = "+L",
  [23] = "vz",
  [24] = "vu",
  [25] = "+vl",
  [26] = "+vL" };

static const char units[] = "smun";
static const char integer_formats[] = "cCsSiIlL";

/* Reading */

typedef struct {
  GstRowFlatbuffer buffer;
  /* Offsets may share their target, so a few bytes could stand for any number of fields.
   */
  gint64 budget;
} Reader;

#define FIELD_COST 64
#define BUDGET_FOR_A_BYTE 16

static gboolean
spend (Reader *self, gsize cost)
{
  self->buffer.has_failed |= (self->budget -= (gint64) cost) < 0;
  return !self->buffer.has_failed;
}

static const char *
get_string (Reader *self, gsize table, guint slot, gsize *size)
{
  const char *text = gst_row_flatbuffer_get_string (&self->buffer, table, slot, size);

  if (!spend (self, *size + 1))
    *size = 0;
  return text;
}

static char *
dup_text (Reader *self, gsize table, guint slot)
{
  gsize size;
  const char *text = get_string (self, table, slot, &size);

  self->buffer.has_failed |= !g_utf8_validate_len (text, size, NULL);
  return g_strndup (text, size);
}

static char
get_letter (Reader *self, gsize type, const char *letters, guint fallback)
{
  guint index = gst_row_flatbuffer_get_number (&self->buffer, type, 0, 2, fallback);

  self->buffer.has_failed |= index >= strlen (letters);
  return letters[self->buffer.has_failed ? 0 : index];
}

static char
read_integer_format (GstRowFlatbuffer *buffer, gsize type)
{
  guint bits = gst_row_flatbuffer_get_number (buffer, type, 0, 4, 32);
  gboolean is_unsigned =
      type > 0 && gst_row_flatbuffer_get_number (buffer, type, 1, 1, 0) == 0;

  return integer_formats[2 * (g_bit_storage (bits) % 4) + is_unsigned];
}

static char *
read_format (Reader *self, guint tag, gsize type)
{
  GstRowFlatbuffer *buffer = &self->buffer;
  g_autofree char *zone = NULL;
  int first, second, bits;

  switch (tag) {
    case INT:
      return g_strdup_printf ("%c", read_integer_format (buffer, type));
    case FLOAT:
      return g_strdup_printf ("%c", get_letter (self, type, "efg", 0));
    case DECIMAL:
      first = (int) gst_row_flatbuffer_get_number (buffer, type, 0, 4, 0);
      second = (int) gst_row_flatbuffer_get_number (buffer, type, 1, 4, 0);
      bits = (int) gst_row_flatbuffer_get_number (buffer, type, 2, 4, 128);
      return bits == 128 ? g_strdup_printf ("d:%d,%d", first, second)
                         : g_strdup_printf ("d:%d,%d,%d", first, second, bits);
    case DATE:
      return g_strdup_printf ("td%c", get_letter (self, type, "Dm", 1));
    case TIME:
    case DURATION:
      return g_strdup_printf (
          "t%c%c", tag == TIME ? 't' : 'D', get_letter (self, type, units, 1));
    case TIMESTAMP:
      zone = dup_text (self, type, 1);
      return g_strdup_printf ("ts%c:%s", get_letter (self, type, units, 0), zone);
    case FIXED_BINARY:
    case FIXED_LIST:
      return g_strdup_printf ("%sw:%u", tag == FIXED_LIST ? "+" : "",
          gst_row_flatbuffer_get_number (buffer, type, 0, 4, 0));
    default:
      return g_strdup (tag < G_N_ELEMENTS (plain_formats) && plain_formats[tag] != NULL
              ? plain_formats[tag]
              : "");
  }
}

static GBytes *
read_metadata (Reader *self, gsize pairs)
{
  guint32 n_pairs = gst_row_flatbuffer_get_length (&self->buffer, pairs);
  GByteArray *bytes = g_byte_array_new ();

  if (n_pairs > 0)
    g_byte_array_append (bytes, (guint8 *) &n_pairs, sizeof n_pairs);
  for (guint i = 0; i < 2 * n_pairs && spend (self, sizeof (guint32)); i++) {
    gsize pair =
        gst_row_flatbuffer_follow (&self->buffer, GST_ROW_FLATBUFFER_ITEM (pairs, i / 2));
    gsize size;
    const char *text = get_string (self, pair, i % 2, &size);

    g_byte_array_append (bytes, (guint8 *) &(guint32){ size }, sizeof (guint32));
    g_byte_array_append (bytes, (const guint8 *) text, size);
  }
  return g_byte_array_free_to_bytes (bytes);
}

static GArray *
read_fields (Reader *self, gsize vector, guint depth)
{
  GstRowFlatbuffer *buffer = &self->buffer;
  guint n_fields = gst_row_flatbuffer_get_length (buffer, vector);
  GArray *fields = n_fields > 0 ? gst_row_arrow_fields_new () : NULL;

  buffer->has_failed |= depth > GST_ROW_ARROW_MAX_DEPTH;
  for (guint i = 0; i < n_fields && spend (self, FIELD_COST); i++) {
    gsize table = gst_row_flatbuffer_follow (buffer, GST_ROW_FLATBUFFER_ITEM (vector, i));
    gsize dictionary = gst_row_flatbuffer_get_object (buffer, table, DICTIONARY);
    GstRowArrowField field = { dup_text (self, table, NAME) };

    field.format =
        read_format (self, gst_row_flatbuffer_get_number (buffer, table, TYPE_TAG, 1, 0),
            gst_row_flatbuffer_get_object (buffer, table, TYPE));
    field.has_dictionary = dictionary > 0;
    if (field.has_dictionary)
      field.index_format = read_integer_format (buffer,
          gst_row_flatbuffer_get_object (buffer, dictionary, DICTIONARY_INDEX_TYPE));
    field.metadata =
        read_metadata (self, gst_row_flatbuffer_get_object (buffer, table, METADATA));
    field.children = read_fields (
        self, gst_row_flatbuffer_get_object (buffer, table, CHILDREN), depth + 1);
    g_array_append_val (fields, field);
  }
  return fields;
}

GArray *
gst_row_ipc_schema_decode (const char *text)
{
  gsize size, message, schema;
  g_autofree guint8 *bytes = g_base64_decode (text, &size);
  g_autoptr (GArray) fields = NULL;
  /* The message's size comes first, and since Arrow 0.15 a mark before that. */
  gsize start = size >= 8 && memcmp (bytes, &(guint32){ CONTINUATION }, 4) == 0 ? 8 : 4;
  Reader reader;

  if (size < start)
    return NULL;
  reader = (Reader){ { bytes + start, size - start }, (gint64) size * BUDGET_FOR_A_BYTE };
  message = gst_row_flatbuffer_follow (&reader.buffer, 0);
  if (gst_row_flatbuffer_get_number (
          &reader.buffer, message, MESSAGE_HEADER_TYPE, 1, 0) != HEADER_IS_SCHEMA)
    return NULL;
  schema = gst_row_flatbuffer_get_object (&reader.buffer, message, MESSAGE_HEADER);
  fields = read_fields (
      &reader, gst_row_flatbuffer_get_object (&reader.buffer, schema, SCHEMA_FIELDS), 0);
  return reader.buffer.has_failed ? NULL : g_steal_pointer (&fields);
}

/* Writing */

typedef struct {
  GstRowBlock *out;
  void (*adapt) (GstRowArrowField *field);
  guint n_dictionaries;
} Writer;

static gsize
add_table (Writer *self, gsize parent, guint slot, guint n_slots, guint slot_width)
{
  return gst_row_flatbuffer_add_table (&self->out,
      gst_row_flatbuffer_set (self->out, parent, slot, 0), n_slots, slot_width);
}

static gsize
add_numbers (
    Writer *self, gsize parent, guint slot, const guint32 *numbers, guint n_numbers)
{
  gsize table = add_table (self, parent, slot, n_numbers + 1, 4);

  for (guint i = 0; i < n_numbers; i++)
    gst_row_flatbuffer_set (self->out, table, i, numbers[i]);
  return table;
}

static void
add_string (Writer *self, gsize parent, guint slot, const char *text, gsize size)
{
  gst_row_flatbuffer_add_string (
      &self->out, gst_row_flatbuffer_set (self->out, parent, slot, 0), text, size);
}

static gsize
add_vector (Writer *self, gsize parent, guint slot, guint length)
{
  return gst_row_flatbuffer_add_vector (
      &self->out, gst_row_flatbuffer_set (self->out, parent, slot, 0), length);
}

typedef struct {
  guint tag, n_numbers;
  guint32 numbers[3];
} Type;

static Type
describe_type (const char *format, const GstRowArrowType *type)
{
  guint unit = g_bit_storage (type->ticks) / 10, bits = 8 * type->width;

  for (guint tag = 0; tag < G_N_ELEMENTS (plain_formats); tag++)
    if (g_strcmp0 (format, plain_formats[tag]) == 0)
      return (Type){ tag };
  switch (type->kind) {
    case GST_ROW_ARROW_SIGNED:
    case GST_ROW_ARROW_UNSIGNED:
      return (Type){ INT, 2, { bits, type->kind == GST_ROW_ARROW_SIGNED } };
    case GST_ROW_ARROW_FLOAT:
      return (Type){ FLOAT, 1, { type->width / 4 } };
    case GST_ROW_ARROW_DECIMAL:
      return (Type){ DECIMAL, 3, { type->precision, type->scale, bits } };
    case GST_ROW_ARROW_DATE:
      return (Type){ DATE, 1, { type->width / 8 } };
    case GST_ROW_ARROW_TIME:
      return (Type){ TIME, 2, { unit, bits } };
    case GST_ROW_ARROW_TIMESTAMP:
      return (Type){ TIMESTAMP, 1, { unit } };
    case GST_ROW_ARROW_DURATION:
      return (Type){ DURATION, 1, { unit } };
    default:
      return (Type){ type->kind == GST_ROW_ARROW_LIST ? FIXED_LIST : FIXED_BINARY, 1,
        { type->width } };
  }
}

static void
write_type (Writer *self, gsize table, const GstRowArrowField *field)
{
  GstRowArrowType parsed = { 0 };
  Type type;
  gsize inner;

  gst_row_arrow_type_parse (&parsed, field->format, field->metadata);
  type = describe_type (field->format, &parsed);
  gst_row_flatbuffer_set (self->out, table, TYPE_TAG, type.tag);
  inner = add_numbers (self, table, TYPE, type.numbers, type.n_numbers);
  if (type.tag == TIMESTAMP && parsed.has_zone) {
    const char *zone = field->format + strlen ("tss:");

    add_string (self, inner, 1, zone, strlen (zone));
  }
  if (field->has_dictionary) {
    const char format[] = { field->index_format != 0 ? field->index_format : (char) 'i',
      '\0' };

    gst_row_arrow_type_parse (&parsed, format, field->metadata);
    type = describe_type (format, &parsed);
    inner = add_table (self, table, DICTIONARY, 2, 8);
    gst_row_flatbuffer_set (self->out, inner, DICTIONARY_ID, self->n_dictionaries++);
    add_numbers (self, inner, DICTIONARY_INDEX_TYPE, type.numbers, type.n_numbers);
  }
}

static void
write_metadata (Writer *self, gsize table, GBytes *metadata)
{
  gsize at = 0, size, vector, pair = 0;
  guint n_strings = 0;
  const char *text;

  while (gst_row_arrow_metadata_next (metadata, &at, &size) != NULL)
    n_strings++;
  if (n_strings == 0)
    return;
  vector = add_vector (self, table, METADATA, n_strings / 2);
  at = 0;
  for (guint i = 0; (text = gst_row_arrow_metadata_next (metadata, &at, &size)) != NULL;
       i++) {
    if (i % 2 == 0)
      pair = gst_row_flatbuffer_add_table (
          &self->out, GST_ROW_FLATBUFFER_ITEM (vector, i / 2), 2, 4);
    add_string (self, pair, i % 2, text, size);
  }
}

static void
write_fields (Writer *self, gsize parent, guint slot, const GArray *fields)
{
  guint n_fields = fields != NULL ? fields->len : 0;
  gsize vector = add_vector (self, parent, slot, n_fields);

  for (guint i = 0; i < n_fields; i++) {
    GstRowArrowField field = g_array_index (fields, GstRowArrowField, i);
    gsize table = gst_row_flatbuffer_add_table (
        &self->out, GST_ROW_FLATBUFFER_ITEM (vector, i), N_FIELD_SLOTS, 4);

    g_bytes_ref (field.metadata);
    self->adapt (&field);
    add_string (self, table, NAME, field.name, strlen (field.name));
    gst_row_flatbuffer_set (self->out, table, NULLABLE, !field.is_required);
    write_type (self, table, &field);
    write_fields (self, table, CHILDREN, field.children);
    write_metadata (self, table, field.metadata);
    g_bytes_unref (field.metadata);
  }
}

char *
gst_row_ipc_schema_encode (const GArray *fields, void (*adapt) (GstRowArrowField *))
{
  static const char zeros[8];
  Writer writer = { gst_row_block_new (0), adapt };
  guint32 prefix[2] = { CONTINUATION };
  gsize message;
  char *text;

  /* The prefix keeps the alignment, and all offsets are relative. */
  gst_row_block_append (&writer.out, prefix, sizeof prefix);
  gst_row_block_append (&writer.out, zeros, 4);
  message =
      gst_row_flatbuffer_add_table (&writer.out, sizeof prefix, MESSAGE_HEADER + 1, 4);
  gst_row_flatbuffer_set (writer.out, message, MESSAGE_VERSION, VERSION_5);
  gst_row_flatbuffer_set (writer.out, message, MESSAGE_HEADER_TYPE, HEADER_IS_SCHEMA);
  write_fields (&writer,
      add_table (&writer, message, MESSAGE_HEADER, SCHEMA_FIELDS + 1, 4), SCHEMA_FIELDS,
      fields);
  gst_row_block_append (&writer.out, zeros, -writer.out->size % 8);

  prefix[1] = GUINT32_TO_LE (writer.out->size - sizeof prefix);
  memcpy (writer.out->data, prefix, sizeof prefix);
  text = g_base64_encode ((const guchar *) writer.out->data, writer.out->size);
  gst_row_owner_unref (writer.out);
  return text;
}
