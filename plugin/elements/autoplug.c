/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "elements/autoplug.h"

#include "elements/elements.h"
#include "formats/format.h"
#include "formats/guess.h"

#define CSV_TYPE "text/csv"
#define TSV_TYPE "text/tab-separated-values"
#define JSONL_TYPE "application/x-ndjson"

#define MAX_PEEK_SIZE (32 << 10)

/* One more than the stock finder gives text/plain, which is 95 for 32 KiB and 10 less for
 * each half of that. So whatever wins against plain text wins against rows too. */
static guint
choose_probability (guint size, gboolean has_length)
{
  guint plain = 95;

  for (guint step = MAX_PEEK_SIZE; step > size && plain > 15; step /= 2)
    plain -= 10;
  return (has_length ? plain : MIN (plain, GST_TYPE_FIND_POSSIBLE)) + 1;
}

/* How many bytes can be had, up to @most. Pushed ones have no known length. */
static guint
measure_start (GstTypeFind *find, guint most)
{
  guint size = 0;

  if (gst_type_find_peek (find, 0, most) != NULL)
    return most;
  for (guint step = MAX_PEEK_SIZE / 2; step > 0; step /= 2)
    if (size + step < most && gst_type_find_peek (find, 0, size + step) != NULL)
      size += step;
  return size;
}

static void
find_type (GstTypeFind *find, gpointer unused)
{
  static const char *const types[] = { [GST_ROW_FORMAT_CSV] = CSV_TYPE,
    [GST_ROW_FORMAT_TSV] = TSV_TYPE,
    [GST_ROW_FORMAT_JSONL] = JSONL_TYPE };
  const guint64 length = gst_type_find_get_length (find);
  const gboolean has_length = length > 0 && length != G_MAXUINT64;
  const guint size =
      measure_start (find, has_length ? MIN (length, MAX_PEEK_SIZE) : MAX_PEEK_SIZE);
  const guint8 *bytes = size > 0 ? gst_type_find_peek (find, 0, size) : NULL;
  int format;

  if (bytes == NULL)
    return;
  format = gst_row_guess_text_format ((const char *) bytes, size, size == length);
  if (format != GST_ROW_FORMAT_AUTO)
    gst_type_find_suggest_empty_simple (
        find, choose_probability (size, has_length), types[format]);
}

/* csvdec and jsonldec take any caps, and so cannot have a rank. These subclasses can. */
typedef struct {
  const char *name;
  const char *type_name;
  const char *parent_name;
  const char *caps;
  const char *long_name;
} Decoder;

static const Decoder decoders[] = {
  { "autocsvdec", "GstRowAutoCsvDec", "GstRowCsvDec", CSV_TYPE "; " TSV_TYPE,
      "CSV decoder for decodebin" },
  { "autojsonldec", "GstRowAutoJsonlDec", "GstRowJsonlDec", JSONL_TYPE,
      "JSON Lines decoder for decodebin" },
};

static void
decoder_class_init (gpointer klass, gpointer data)
{
  const Decoder *decoder = data;

  gst_element_class_add_static_metadata (
      klass, GST_ELEMENT_METADATA_LONGNAME, decoder->long_name);
  gst_row_element_class_add_pad (
      klass, "sink", GST_PAD_SINK, GST_PAD_ALWAYS, decoder->caps);
}

static GType
register_type (const Decoder *decoder)
{
  GTypeQuery parent;

  g_type_query (g_type_from_name (decoder->parent_name), &parent);
  return g_type_register_static (parent.type, decoder->type_name,
      &(GTypeInfo){ .class_size = parent.class_size,
          .class_init = decoder_class_init,
          .class_data = decoder,
          .instance_size = parent.instance_size },
      G_TYPE_FLAG_FINAL);
}

gboolean
gst_row_autoplug_register (GstPlugin *plugin)
{
  g_autoptr (GstCaps) caps =
      gst_caps_from_string (CSV_TYPE "; " TSV_TYPE "; " JSONL_TYPE);
  /* The finders of higher rank run first, and keep a tie. No suffix is given, since that
   * would move this one to the front. */
  gboolean registered = gst_type_find_register (
      plugin, "rowtypefind", GST_RANK_MARGINAL - 1, find_type, NULL, caps, NULL, NULL);

  for (guint i = 0; i < G_N_ELEMENTS (decoders); i++)
    registered &= gst_element_register (
        plugin, decoders[i].name, GST_RANK_MARGINAL, register_type (&decoders[i]));
  return registered;
}
