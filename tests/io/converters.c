/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Encodings and compression. */
#include "formats/format.h"
#include "io/compression.h"
#include "io/encoding.h"
#include "stream/parallel-map.h"
#include "support/default-options.h"
#include "support/rows.h"

#define BYTES(text) text, sizeof text - 1

typedef struct {
  const char *name;
  const char *bytes;
  gsize size;
  char *encoding;
  const char *rows;    /* NULL on an error */
  const char *message; /* part of it */
  GstRowError code;
} Case;

#define CLEAN "a\n\xc3\xa9\n"

static const Case cases[] = {
  { "utf-8-mark", BYTES ("\xef\xbb\xbf\"a\"\n\xc3\xa9"), NULL, CLEAN },
  { "only-a-mark", BYTES ("\xef\xbb\xbf"), NULL, "" },
  { "nearly-a-mark", BYTES ("\xef\xbb\x80\n"), NULL, "\xef\xbb\x80\n" },
  { "shorter-than-a-mark", BYTES ("PK"), NULL, "PK\n" },
  { "utf-16le-mark",
      BYTES ("\xff\xfe"
             "a\0\n\0\xe9\0"),
      NULL, CLEAN },
  { "utf-16be-mark", BYTES ("\xfe\xff\0a\0\n\0\xe9"), NULL, CLEAN },
  { "utf-32le-mark", BYTES ("\xff\xfe\0\0a\0\0\0\n\0\0\0\xe9\0\0\0"), NULL, CLEAN },
  { "utf-32be-mark", BYTES ("\0\0\xfe\xff\0\0\0a\0\0\0\n\0\0\0\xe9"), NULL, CLEAN },
  { "surrogates", BYTES ("\xff\xfe\x3d\xd8\0\xde"), NULL, "\xf0\x9f\x98\x80\n" },
  { "named", BYTES ("a\n\xe9\n"), "windows-1252", CLEAN },
  { "named-utf-8", BYTES (CLEAN), "utf8", CLEAN },
  { "named-utf-16", BYTES ("a\0\n\0\xe9\0"), "utf-16le", CLEAN },
  { "mark-overrules-name", BYTES ("\xef\xbb\xbf" CLEAN), "windows-1252", CLEAN },

  { "unnamed", BYTES ("a\n\xe9\n"), NULL, NULL, "line 2: the byte 0xe9",
      GST_ROW_ERROR_ENCODING },
  { "unnamed-utf-16", BYTES ("a\0\n\0b\0"), NULL, NULL, "encoding=utf-16le",
      GST_ROW_ERROR_ENCODING },
  { "wrongly-named", BYTES ("a\nb\n\x81\n"), "windows-1252", NULL,
      "test.csv, line 3: the bytes from 0x81 on are not valid windows-1252",
      GST_ROW_ERROR_ENCODING },
  { "cut-character",
      BYTES ("\xff\xfe"
             "a\0\n\0b"),
      NULL, NULL, "line 2: the input ends within a character", GST_ROW_ERROR_ENCODING },
  { "unknown", BYTES (""), "ansi", NULL, "encoding=\"ansi\" is not known",
      GST_ROW_ERROR_SETTINGS },
  { "lossy", BYTES (""), "ascii//IGNORE", NULL, "is not known", GST_ROW_ERROR_SETTINGS },
  { "gzip", BYTES ("\x1f\x8b\x08"), "latin1", NULL, "compression=gzip",
      GST_ROW_ERROR_FORMAT },
  { "zstd", BYTES ("\x28\xb5\x2f\xfd"), NULL, NULL, "compression=zstd",
      GST_ROW_ERROR_FORMAT },
  { "workbook", BYTES ("PK\3\4"), NULL, NULL, "Read it with rowfilesrc",
      GST_ROW_ERROR_FORMAT },
};

static char *
decode (GstRowReader *reader, char *encoding, GError **error)
{
  GstRowParser *parser =
      gst_row_csv_parser_new (&GST_ROW_CSV_OPTIONS_DEFAULT, (GstRowWarnings){ 0 }, error);
  GstRowStream *rows =
      gst_row_decoder_new (reader, parser, &(GstRowDecoderOptions){ encoding }, error);

  return rows != NULL ? test_drain_stream (rows, 100, error) : NULL;
}

static void
test_case (gconstpointer data)
{
  const Case *test = data;

  for (gsize piece = 1; piece <= test->size + 1; piece++) {
    g_autoptr (GError) error = NULL;
    g_autofree char *rows =
        decode (test_reader_new (test->bytes, test->size, piece), test->encoding, &error);

    test_assert_outcome (error, test->code, test->message);
    if (error == NULL)
      g_assert_cmpstr (rows, ==, test->rows);
  }
}

/* Reads of one byte are smaller than the characters that they are part of. */
static void
test_small_reads (void)
{
  g_autoptr (GstRowReader) reader =
      gst_row_encoding_reader_new (test_reader_new ("\x80\xe9", -1, 9), "windows-1252",
          gst_row_format_refuse_binary, (GstRowFindings){ 0 });
  g_autoptr (GError) error = NULL;
  char text[8] = "";

  for (char *at = text; reader->read (reader, at, 1, NULL, &error) > 0;)
    at++;
  g_assert_no_error (error);
  g_assert_cmpstr (text, ==, "\xe2\x82\xac\xc3\xa9");
}

static GString *
encode (
    const char *csv, const char *encoding, GstRowCompression compression, GError **error)
{
  GstRowOutput *text = gst_row_encoder_new (test_csv_stream_new (csv),
      gst_row_csv_formatter_new (&GST_ROW_CSV_OPTIONS_DEFAULT, error), 5000);

  return test_drain_output (
      gst_row_compress (
          gst_row_encoding_output_new (text, encoding, FALSE, error), compression),
      error);
}

static void
test_write_encoding (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GString) bytes = encode (CLEAN, "latin1", GST_ROW_COMPRESSION_NONE, &error);

  g_assert_cmpstr (bytes->str, ==, "a\n\xe9\n");
  g_assert_null (
      encode ("a\n5 \xe2\x82\xac\n", "latin1", GST_ROW_COMPRESSION_NONE, &error));
  test_assert_error (
      error, ENCODING, "encoding=latin1 has no character \"\xe2\x82\xac\"");
}

static char *
unpack (const GString *bytes, gsize size, gsize piece, gconstpointer kind, GError **error)
{
  return decode (gst_row_decompress (test_reader_new (bytes->str, size, piece),
                     GPOINTER_TO_INT (kind), G_MAXINT32),
      NULL, error);
}

static void
test_large (gconstpointer kind)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_autoptr (GString) csv = g_string_new (CLEAN);
  g_autoptr (GString) bytes = NULL;
  g_autoptr (GError) error = NULL;
  g_autofree char *rows = NULL;

  while (csv->len < 1 << 20)
    g_string_append_printf (csv, "%x\xe2\x82\xac\n", g_rand_int (random));
  bytes = encode (csv->str, "utf-16", GPOINTER_TO_INT (kind), &error);
  rows = unpack (bytes, bytes->len, G_MAXSIZE, kind, &error);
  g_assert_no_error (error);
  g_assert_cmpstr (rows, ==, csv->str);

  for (const char *const *size = (const char *const[]){ "1", "2", "3", "8", NULL };
       *size != NULL; size++) {
    g_autoptr (GString) again = NULL;

    g_assert_true (gst_row_set_threads (*size, "threads", NULL));
    again = encode (csv->str, "utf-16", GPOINTER_TO_INT (kind), &error);
    g_assert_true (g_string_equal (again, bytes));
  }
}

/* Only the end of a member is an end. */
static void
test_members_and_cuts (gconstpointer kind)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GString) bytes = encode ("a\n1\n", NULL, GPOINTER_TO_INT (kind), &error);
  g_autoptr (GString) second = encode ("2\n3\n", NULL, GPOINTER_TO_INT (kind), &error);
  gsize first_size = bytes->len;

  g_string_append_len (bytes, second->str, second->len);
  for (gsize size = 0; size <= bytes->len; size++) {
    for (gsize piece = 1; piece < 200; piece *= 3) {
      g_autofree char *rows = unpack (bytes, size, piece, kind, &error);

      if (size == first_size || size == bytes->len) {
        g_assert_no_error (error);
        g_assert_cmpstr (rows, ==, size == first_size ? "a\n1\n" : "a\n1\n2\n3\n");
      } else {
        test_assert_error (error, INCOMPLETE, "test.csv is cut off");
        g_clear_error (&error);
      }
    }
  }
}

static void
test_gzip_name_and_padding (void)
{
  gconstpointer gzip = GINT_TO_POINTER (GST_ROW_COMPRESSION_GZIP);
  g_autoptr (GError) error = NULL;
  g_autoptr (GString) bytes = encode ("a\n1\n", NULL, GST_ROW_COMPRESSION_GZIP, &error);

  bytes->str[3] = 8 | 16; /* a name and a comment follow the header's ten bytes */
  g_string_insert_len (bytes, 10, "a.csv\0note", sizeof "a.csv\0note");
  g_string_append_len (bytes, (char[20]){ 0 }, 20);
  for (gsize piece = 1; piece <= bytes->len; piece++) {
    g_autofree char *rows = unpack (bytes, bytes->len, piece, gzip, &error);

    g_assert_no_error (error);
    g_assert_cmpstr (rows, ==, "a\n1\n");
  }
  g_string_append (bytes, "x");
  g_free (unpack (bytes, bytes->len, G_MAXSIZE, gzip, &error));
  test_assert_error (error, FORMAT, "test.csv is damaged");
}

static void
test_damage (gconstpointer kind)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GString) bytes = encode ("a\n1\n", NULL, GPOINTER_TO_INT (kind), &error);

  g_string_append (bytes, "trailing text");
  g_free (unpack (bytes, bytes->len, G_MAXSIZE, kind, &error));
  test_assert_error (error, FORMAT, "test.csv is damaged");
  g_clear_error (&error);

  g_string_truncate (bytes, bytes->len - strlen ("trailing text"));
  bytes->str[bytes->len - 1] ^= 1;
  g_free (unpack (bytes, bytes->len, G_MAXSIZE, kind, &error));
  test_assert_error (error, FORMAT, "test.csv is damaged");
}

int
main (int argc, char **argv)
{
  gconstpointer gzip = GINT_TO_POINTER (GST_ROW_COMPRESSION_GZIP);
  gconstpointer zstd = GINT_TO_POINTER (GST_ROW_COMPRESSION_ZSTD);

  g_test_init (&argc, &argv, NULL);
  test_add_each (g_test_add_data_func, "/encoding/read/", cases, test_case);
  g_test_add_func ("/encoding/small-reads", test_small_reads);
  g_test_add_func ("/encoding/write", test_write_encoding);
  g_test_add_data_func ("/gzip/large", gzip, test_large);
  g_test_add_data_func ("/gzip/members-and-cuts", gzip, test_members_and_cuts);
  g_test_add_data_func ("/gzip/damage", gzip, test_damage);
  g_test_add_data_func ("/zstd/large", zstd, test_large);
  g_test_add_data_func ("/zstd/members-and-cuts", zstd, test_members_and_cuts);
  g_test_add_data_func ("/zstd/damage", zstd, test_damage);
  g_test_add_func ("/gzip/name-and-padding", test_gzip_name_and_padding);
  return g_test_run ();
}
