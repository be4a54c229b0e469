/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "io/zip-reader.h"
#include "support/rows.h"

/* Made by `zip -X -fz z.zip d d/a b`, which writes the 64-bit records. */
static const char archive_base64[] =
    "UEsDBC0AAAAAACMRIV4AAAAA//////////8CABQAZC8BABAAAAAAAAAAAAAAAAAAAAAAAFBLAwQtAAAA"
    "AAAjESFeD+lbzf//////////AwAUAGQvYQEAEAAFAAAAAAAAAAUAAAAAAAAAaWQKMQpQSwMELQAAAAgA"
    "IxEhXtdM9CP//////////wEAFABiAQAQACsAAAAAAAAACAAAAAAAAADLTOEyIhICAFBLAQIeAwoAAAAA"
    "ACMRIV4AAAAAAAAAAP////8CAAwAAAAAAAAAEADtQQAAAABkLwEACAAAAAAAAAAAAFBLAQIeAy0AAAAA"
    "ACMRIV4P6VvNBQAAAP////8DAAwAAAAAAAEAAACkgTQAAABkL2EBAAgABQAAAAAAAABQSwECHgMtAAAA"
    "CAAjESFe10z0IwgAAAD/////AQAMAAAAAAABAAAApIFuAAAAYgEACAArAAAAAAAAAFBLBgYsAAAAAAAA"
    "AB4DLQAAAAAAAAAAAAMAAAAAAAAAAwAAAAAAAAC0AAAAAAAAAKkAAAAAAAAAUEsGBwAAAABdAQAAAAAA"
    "AAEAAABQSwUGAAAAAAMAAwC0AAAA/////wAA";

#define CONTENTS "id\n1\nid\n2\n2\n2\n2\n2\n2\n2\n2\n2\n2\n2\n2\n2\n2\n2\n2\n2\n2\n2\n2\n"

/* The members' bytes, one after the other, or NULL on an error. */
static char *
unpack (const guchar *bytes, gsize size, GError **error)
{
  g_autoptr (GstRowReader) file = test_file_new ((const char *) bytes, size);
  g_autoptr (GstRowZipDirectory) archive = gst_row_zip_directory_read (file, NULL, error);
  GString *text = g_string_new (NULL);

  for (guint i = 0; *error == NULL && i < archive->entries->len; i++) {
    const GstRowZipEntry *entry = archive->entries->pdata[i];
    g_autoptr (GstRowReader) member = gst_row_zip_open (archive, entry->name, error);
    char buffer[100];
    gssize count;

    while (member != NULL &&
        (count = member->read (member, buffer, sizeof buffer, NULL, error)) > 0)
      g_string_append_len (text, buffer, count);
  }
  return g_string_free (text, *error != NULL);
}

static void
test_damage_changes_no_byte (void)
{
  gsize size;
  g_autofree guchar *bytes = g_base64_decode (archive_base64, &size);
  guint n_refused = 0;

  for (gsize i = 0; i < 2 * size; i++) {
    const gsize at = i / 2;
    const guchar flipped = i % 2 == 0 ? 0x01 : 0xff;
    g_autoptr (GError) error = NULL;
    g_autofree char *text = NULL;

    bytes[at] ^= flipped;
    text = unpack (bytes, size, &error);
    bytes[at] ^= flipped;
    if (text != NULL)
      g_assert_cmpstr (text, ==, CONTENTS);
    else
      g_assert_error (error, GST_ROW_ERROR, GST_ROW_ERROR_FORMAT);
    n_refused += text == NULL;
  }
  g_assert_cmpuint (n_refused, >, 0);
  g_assert_cmpuint (n_refused, <, 2 * size);
}

static void
test_a_cut_archive_is_refused (void)
{
  gsize size;
  g_autofree guchar *bytes = g_base64_decode (archive_base64, &size);

  while (size-- > 0) {
    g_autoptr (GError) error = NULL;

    g_assert_null (unpack (bytes, size, &error));
    g_assert_error (error, GST_ROW_ERROR, GST_ROW_ERROR_FORMAT);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/zip-directory/damage", test_damage_changes_no_byte);
  g_test_add_func ("/zip-directory/cut", test_a_cut_archive_is_refused);
  return g_test_run ();
}
