/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/zip-member.h"

#include "base/error.h"
#include "formats/format.h"

/* macOS adds these to an archive by itself. */
static gboolean
is_litter (const char *name)
{
  g_autofree char *path = g_strconcat ("/", name, NULL);

  return strstr (path, "/__MACOSX/") != NULL || g_str_has_suffix (path, "/.DS_Store");
}

static GPtrArray *
list_members (const GPtrArray *entries)
{
  GPtrArray *members = g_ptr_array_new ();

  for (guint i = 0; i < entries->len; i++)
    if (!is_litter (((GstRowZipEntry *) entries->pdata[i])->name))
      g_ptr_array_add (members, entries->pdata[i]);
  return members;
}

static char *
join_names (const GPtrArray *members)
{
  g_autofree const char **names = g_new0 (const char *, members->len + 1);

  for (guint i = 0; i < members->len; i++)
    names[i] = ((GstRowZipEntry *) members->pdata[i])->name;
  return gst_row_quote_list (names);
}

static void
note_names (const GstRowFindings *findings, const char *as, const GPtrArray *members)
{
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();

  for (guint i = 0; i < members->len; i++)
    g_strv_builder_add (names, ((GstRowZipEntry *) members->pdata[i])->name);
  gst_row_note_list (findings, as, names);
}

static const char *
find_only (const GPtrArray *members, const char *input, const GstRowFindings *findings,
    GError **error)
{
  g_autoptr (GPtrArray) filled = g_ptr_array_new ();
  g_autofree char *names = NULL;

  for (guint i = 0; i < members->len; i++)
    if (((GstRowZipEntry *) members->pdata[i])->size > 0)
      g_ptr_array_add (filled, members->pdata[i]);
  if (filled->len > 0)
    members = filled;
  if (members->len == 1)
    return ((GstRowZipEntry *) members->pdata[0])->name;
  note_names (findings, "choices", members);
  names = join_names (members);
  gst_row_set_error (error, SETTINGS,
      "{input:%s} has several members: %s.\nName one, as in %s#NAME, or with {member}.",
      input, names, input);
  return NULL;
}

/* How many members have the first @size bytes of @wanted for their name, however its
 * accents are composed. */
static guint
count_named (const GPtrArray *members, const char *wanted, gsize size, const char **name)
{
  g_autofree char *valid = g_utf8_make_valid (wanted, (gssize) size);
  g_autofree char *composed = g_utf8_normalize (valid, -1, G_NORMALIZE_NFC);
  guint count = 0;

  for (guint i = 0; i < members->len; i++) {
    const GstRowZipEntry *member = members->pdata[i];

    if (g_str_equal (member->name, composed)) {
      *name = member->name;
      count++;
    }
  }
  return count;
}

/* An archive of one JSON file is named like that file, so a path may follow at once. */
static gboolean
is_path_in_only (const GPtrArray *members, const char *wanted)
{
  const GstRowZipEntry *first = members->pdata[0];

  return members->len == 1 &&
      gst_row_format_for_reading (
          gst_row_file_kind_from_name (first->name, NULL).format) ==
      GST_ROW_FORMAT_JSONL &&
      gst_row_file_kind_from_name (wanted, NULL).format == GST_ROW_FORMAT_AUTO &&
      strchr (wanted, '#') == NULL;
}

static const char *
find_named (
    const GPtrArray *members, const char *input, const char **wanted, GError **error)
{
  g_autofree char *quoted = gst_row_quote (*wanted, -1), *names = join_names (members);
  const char *end = *wanted + strlen (*wanted), *name = NULL;
  guint count = 0;

  while (
      end != NULL && (count = count_named (members, *wanted, end - *wanted, &name)) == 0)
    end = memrchr (*wanted, '#', end - *wanted);
  if (count == 1) {
    *wanted = *end == '#' ? end + 1 : NULL;
    return name;
  }
  if (count == 0 && is_path_in_only (members, *wanted))
    return ((GstRowZipEntry *) members->pdata[0])->name;
  if (count == 0)
    gst_row_set_error (error, SETTINGS, "{input:%s} has no member %s.\nIt has %s.", input,
        quoted, names);
  else
    gst_row_set_error (error, FORMAT,
        "{input:%s} has %u members named %s.\nUnpack the one that you mean.", input,
        count, quoted);
  return NULL;
}

char *
gst_row_zip_choose_member (const GstRowZipDirectory *archive, const char **wanted,
    const GstRowFindings *findings, GError **error)
{
  g_autoptr (GPtrArray) members = list_members (archive->entries);
  const char *input = archive->file->name;

  if (members->len == 0) {
    gst_row_set_error (
        error, FORMAT, "{input:%s} is a ZIP archive with no files in it.", input);
    return NULL;
  }
  note_names (findings, "members", members);
  return g_strdup (*wanted != NULL ? find_named (members, input, wanted, error)
                                   : find_only (members, input, findings, error));
}
