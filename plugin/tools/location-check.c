/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/location-check.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/database-uri.h"
#include "base/error.h"
#include "formats/format.h"
#include "formats/xlsx/sheet-name.h"
#include "io/descriptor.h"
#include "io/location.h"

/* In the table of outputs, the value of a workbook whose outputs all name a sheet. */
#define HAS_SHEETS GINT_TO_POINTER (TRUE)

static const char *const output_flags[] = { "output", "unmatched-left", "unmatched-right",
  "dropped", "review", "report" };

static char *
quote_location (const char *location)
{
  g_autofree char *shown = gst_row_redact_location (location);

  return gst_row_quote (shown, -1);
}

static gboolean
check_name (const char *location, GError **error)
{
  g_autofree char *table = NULL, *quoted = NULL;

  if (*location == '\0')
    return gst_row_fail (error, SETTINGS,
        "a file's name is empty.\nName a file, or - for a standard stream.");
  if (!gst_row_is_database_uri (location))
    return gst_row_location_check (location, error);

  g_free (gst_row_database_uri_split (location, &table));
  quoted = quote_location (location);
  if (table == NULL && gst_row_is_database_file_uri (location))
    return gst_row_fail (error, SETTINGS,
        "%s is taken for a database, but names no table.\n"
        "Write URI#table. To list its tables, give it to rowjoin show.",
        quoted);
  return (table != NULL && *table != '\0') ||
      gst_row_fail (error, SETTINGS,
          "%s is taken for a database, but names no table.\n"
          "Write URI#table, as in 'postgresql://me@host/shop#orders'. "
          "A file's URL starts with https://, http:// or s3://.",
          quoted);
}

static gboolean
check_query (const char *location, const char *side, GError **error)
{
  g_autofree char *table = NULL, *quoted = quote_location (location);

  if (gst_row_is_database_uri (location))
    g_free (gst_row_database_uri_split (location, &table));
  return (gst_row_is_database_uri (location) && table == NULL) ||
      gst_row_fail (error, SETTINGS,
          "--%s-query needs a database's URI without #table, but the input is %s.\n"
          "To filter a file or a table, use --%s-where.",
          side, quoted, side);
}

static char *
identify_file (const struct stat *status)
{
  return g_strdup_printf (
      "file %ju:%ju", (uintmax_t) status->st_dev, (uintmax_t) status->st_ino);
}

/* The next two functions return the same text for all names of one file or descriptor, or
 * NULL if it may be used twice. */

static char *
identify_input (const char *location)
{
  g_autofree char *path = gst_row_location_split (location, NULL);
  int fd = gst_row_descriptor_from_name (path, STDIN_FILENO);
  struct stat status;

  if (fd >= 0)
    return g_strdup_printf ("descriptor %d", fd);
  return stat (path, &status) == 0 && S_ISFIFO (status.st_mode) ? identify_file (&status)
                                                                : NULL;
}

static char *
identify_output (const char *location)
{
  int fd = gst_row_descriptor_from_name (location, STDOUT_FILENO);
  g_autofree char *folder = g_path_get_dirname (location);
  g_autofree char *real_folder = realpath (folder, NULL);
  g_autofree char *name = g_path_get_basename (location);
  struct stat status;

  if (fd >= 0)
    return fstat (fd, &status) == 0 && S_ISREG (status.st_mode)
        ? identify_file (&status)
        : g_strdup_printf ("descriptor %d", fd);
  if (stat (location, &status) == 0)
    return S_ISCHR (status.st_mode) ? NULL : identify_file (&status);
  return g_build_filename (real_folder != NULL ? real_folder : folder, name, NULL);
}

/* Takes @identity. */
static gboolean
is_new (GHashTable *seen, char *identity)
{
  return identity == NULL || g_hash_table_add (seen, identity);
}

static gboolean
fail_on_count (const Verb *verb, guint count, GError **error)
{
  const gboolean has_too_few = count < verb->min_inputs;
  const guint bound = has_too_few ? verb->min_inputs : verb->max_inputs;
  const char *kind = has_too_few ? "at least " : "at most ";

  return gst_row_fail (error, SETTINGS,
      "%s%s takes %s%u input%s, but got %u.\nWrite %s %s, or see %s --help.",
      verb->lacks_outputs || g_str_has_suffix (verb->word, "s") ? "" : "a ", verb->word,
      verb->max_inputs > verb->min_inputs ? kind : "", bound, bound == 1 ? "" : "s",
      count, verb->invocation, verb->operands, verb->invocation);
}

static gboolean
check_inputs (const Request *request, GHashTable *seen, GError **error)
{
  const Verb *verb = request->verb;
  guint count = request->inputs->len;

  if (count < verb->min_inputs || count > verb->max_inputs)
    return fail_on_count (verb, count, error);

  for (guint i = 0; i < count; i++) {
    const char *location = request->inputs->pdata[i];
    g_autofree char *quoted = location != NULL ? quote_location (location) : NULL;
    GstRowSide side = i == 0 ? GST_ROW_LEFT : GST_ROW_RIGHT;

    if (location == NULL)
      continue;
    if (request_get_side (request, side, "query") != NULL
            ? !check_query (location, gst_row_side_name (side), error)
            : !check_name (location, error))
      return FALSE;
    if (!is_new (seen, identify_input (location)))
      return gst_row_fail (error, SETTINGS,
          "the input %s is given twice, but can be read only once.\n"
          "Save it to a file first.",
          quoted);
  }
  return TRUE;
}

static gboolean
holds_decisions (const Request *request, const char *output)
{
  const char *decisions = request_get (request, "decisions"), *read = NULL, *written;
  g_autofree char *path =
      decisions != NULL ? gst_row_location_split (decisions, &read) : NULL;
  g_autofree char *output_path = gst_row_sheet_split_output (output, &written);
  g_autofree char *one = NULL, *other = NULL;

  if (path == NULL || !g_file_test (path, G_FILE_TEST_IS_REGULAR))
    return FALSE;
  one = identify_output (path);
  other = identify_output (output_path);
  return g_strcmp0 (one, other) == 0 &&
      (read == NULL || written == NULL || gst_row_sheet_names_match (read, written));
}

/* Outputs that each name a sheet may share a file, and their sinks compare the names. */
static gboolean
check_place (GHashTable *seen, const char *flag, const char *location, GError **error)
{
  const char *sheet;
  g_autofree char *path = gst_row_sheet_split_output (location, &sheet);
  g_autofree char *identity = identify_output (path), *quoted = quote_location (location);
  gpointer earlier;

  if (sheet != NULL && g_str_equal (flag, "report"))
    return gst_row_fail (
        error, SETTINGS, "--report is JSON, and cannot go to a sheet.\nName a file.");
  if (identity == NULL)
    return TRUE;
  if (!g_hash_table_lookup_extended (seen, identity, NULL, &earlier))
    return g_hash_table_insert (
        seen, g_steal_pointer (&identity), sheet != NULL ? HAS_SHEETS : NULL);
  return (sheet != NULL && earlier == HAS_SHEETS) ||
      gst_row_fail (error, SETTINGS, "--%s %s is where another output goes.\n%s", flag,
          quoted,
          gst_row_file_kind_from_name (path, NULL).format == GST_ROW_FORMAT_XLSX
              ? "Name a sheet for each after a #, as in 'report.xlsx#Matched'."
              : "Give each output a place of its own.");
}

static gboolean
check_outputs (const Request *request, GHashTable *seen, GError **error)
{
  gboolean is_first = request->inputs->pdata[0] != NULL;
  const char *report = request_get (request, "report");

  if (report != NULL && gst_row_is_database_uri (report))
    return gst_row_fail (
        error, SETTINGS, "--report cannot go to a database.\nName a file.");
  if (request_get (request, "output") == NULL)
    is_new (seen, identify_output ("-"));

  for (guint i = 0; i < G_N_ELEMENTS (output_flags); i++) {
    const char *location = request_get (request, output_flags[i]);
    g_autofree char *quoted = location != NULL ? quote_location (location) : NULL;

    if (location == NULL ||
        (!is_first &&
            (g_str_equal (output_flags[i], "output") ||
                g_str_equal (output_flags[i], "report"))))
      continue;
    if (!gst_row_location_check_output (location, error) || !check_name (location, error))
      return FALSE;
    if (!g_str_equal (output_flags[i], "review") && holds_decisions (request, location))
      return gst_row_fail (error, SETTINGS,
          "--%s %s would replace the decisions.\nWrite to another file.", output_flags[i],
          quoted);
    if (!check_place (seen, output_flags[i], location, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
locations_check (const Request *request, GError **error)
{
  g_autoptr (GHashTable) inputs =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) outputs =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (const Request *step = request; step != NULL; step = step->next)
    if (!check_inputs (step, inputs, error) || !check_outputs (step, outputs, error))
      return FALSE;
  return TRUE;
}
