/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The footer is in Thrift's compact form. The numbers of the fields are from
 * parquet.thrift. */
#include "formats/parquet/parquet-splice.h"

#define MAGIC "PAR1"
#define MAGIC_SIZE 4

typedef enum {
  STOP,
  IS_TRUE,
  IS_FALSE,
  BYTE,
  I16,
  I32,
  I64,
  DOUBLE,
  BINARY,
  LIST,
  STRUCT = 12
} Type;

/* The length in a list's first byte that says that the real one follows. */
#define LONG_LIST 15

#define FILE_N_ROWS 3
#define FILE_ROW_GROUPS 4

/* What a field holds, as far as it depends on the place in the file. */
typedef enum {
  OTHER,
  OFFSET,
  ORDINAL,
  ROW_GROUP,
  COLUMN_CHUNK,
  COLUMN_METADATA,
  N_ROLES
} Role;

static const guint8 roles[N_ROLES][15] = {
  [ROW_GROUP] = { [1] = COLUMN_CHUNK, [5] = OFFSET, [7] = ORDINAL },
  [COLUMN_CHUNK] = { [2] = OFFSET, [3] = COLUMN_METADATA },
  [COLUMN_METADATA] = { [9] = OFFSET, [10] = OFFSET, [11] = OFFSET, [14] = OFFSET },
};

typedef struct {
  const guint8 *at;
  GstRowBlock **out;
  guint64 shift;   /* of the file's pages */
  guint64 ordinal; /* of the row group */
} Copier;

/* A signed number that is not negative is stored as its double. */
static guint64
read_number (Copier *self)
{
  guint64 number = 0;

  for (guint shift = 0;; shift += 7) {
    number |= (guint64) (*self->at & 0x7f) << shift;
    if (*self->at++ < 0x80)
      return number;
  }
}

static void
append_number (GstRowBlock **out, guint64 number)
{
  for (; number >= 0x80; number >>= 7)
    gst_row_block_append_byte (out, (char) (number | 0x80));
  gst_row_block_append_byte (out, (char) number);
}

static guint64
copy_number (Copier *self)
{
  guint64 number = read_number (self);

  append_number (self->out, number);
  return number;
}

/* Returns the first. */
static guint8
copy_bytes (Copier *self, gsize size)
{
  const guint8 *start = self->at;

  gst_row_block_append (self->out, start, size);
  self->at += size;
  return *start;
}

/* Updates *@field from the one before, and returns its type. */
static Type
copy_field_header (Copier *self, guint *field)
{
  guint8 byte = copy_bytes (self, 1);

  if (byte != STOP)
    *field = byte >> 4 != 0 ? *field + (byte >> 4) : copy_number (self) / 2;
  return byte & 0xf;
}

static void
copy_value (Copier *self, Type type, Role role)
{
  guint64 number;
  guint field = 0;

  switch (type) {
    case I16:
    case I32:
    case I64:
      number = read_number (self);
      if (role == OFFSET && number != 0)
        number += 2 * self->shift;
      append_number (
          self->out, role == ORDINAL ? 2 * MIN (self->ordinal, G_MAXINT16) : number);
      break;
    case BYTE:
    case DOUBLE:
      copy_bytes (self, type == BYTE ? 1 : sizeof (double));
      break;
    case BINARY:
      copy_bytes (self, copy_number (self));
      break;
    case LIST:
      number = copy_bytes (self, 1);
      type = MAX (number & 0xf, BYTE); /* a boolean takes a byte here */
      for (number = number >> 4 == LONG_LIST ? copy_number (self) : number >> 4;
           number > 0; number--)
        copy_value (self, type, role);
      break;
    case STRUCT:
      while ((type = copy_field_header (self, &field)) != STOP)
        copy_value (
            self, type, field < G_N_ELEMENTS (*roles) ? roles[role][field] : OTHER);
      break;
    default:
      break;
  }
}

static void
add_groups (GstRowParquetSplice *self, Copier *copier)
{
  guint64 count = *copier->at++ >> 4;

  if (count == LONG_LIST)
    count = read_number (copier);
  copier->out = &self->groups;
  for (; count > 0; count--) {
    copier->ordinal = self->n_groups++;
    copy_value (copier, STRUCT, ROW_GROUP);
  }
}

void
gst_row_parquet_splice_add (GstRowParquetSplice *self, GstRowBlock *file)
{
  const gsize skipped = self->size > 0 ? MAGIC_SIZE : 0;
  const char *end = file->data + file->size - MAGIC_SIZE - sizeof (guint32);
  g_autoptr (GstRowBlock) head = gst_row_block_new (0);
  Copier copier = { .out = &head, .shift = self->size - skipped };
  guint32 footer_size;
  guint field = 0;

  memcpy (&footer_size, end, sizeof footer_size);
  copier.at = (const guint8 *) end - GUINT32_FROM_LE (footer_size);
  file->size = (const char *) copier.at - file->data - skipped;

  for (Type type; type = copy_field_header (&copier, &field), field < FILE_N_ROWS;)
    copy_value (&copier, type, OTHER);
  self->n_rows += read_number (&copier) / 2;
  copier.at++; /* the header of the next field, which lists the groups */
  if (self->groups == NULL)
    self->groups = gst_row_block_new (0);
  add_groups (self, &copier);
  if (self->head == NULL) {
    self->head = g_steal_pointer (&head);
    self->tail = gst_row_block_new (0);
    gst_row_block_append (&self->tail, copier.at, end - (const char *) copier.at);
  }

  memmove (file->data, file->data + skipped, file->size);
  self->size += file->size;
}

GstRowBlock *
gst_row_parquet_splice_finish (const GstRowParquetSplice *self)
{
  GstRowBlock *out = gst_row_block_new (0);
  guint32 size;

  gst_row_block_append (&out, self->head->data, self->head->size);
  append_number (&out, 2 * self->n_rows);
  gst_row_block_append_byte (&out, (FILE_ROW_GROUPS - FILE_N_ROWS) << 4 | LIST);
  gst_row_block_append_byte (
      &out, (char) (MIN (self->n_groups, LONG_LIST) << 4 | STRUCT));
  if (self->n_groups >= LONG_LIST)
    append_number (&out, self->n_groups);
  gst_row_block_append (&out, self->groups->data, self->groups->size);
  gst_row_block_append (&out, self->tail->data, self->tail->size);
  size = GUINT32_TO_LE (out->size);
  gst_row_block_append (&out, &size, sizeof size);
  gst_row_block_append (&out, MAGIC, MAGIC_SIZE);
  return out;
}

void
gst_row_parquet_splice_clear (GstRowParquetSplice *self)
{
  g_clear_pointer (&self->head, gst_row_owner_unref);
  g_clear_pointer (&self->tail, gst_row_owner_unref);
  g_clear_pointer (&self->groups, gst_row_owner_unref);
}
