/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/xlsx/styles.h"

#include "formats/xlsx/xml-part.h"

/* The formats that a workbook uses without defining them. From 27 to 36 and from 50 on
 * they are East Asian and Thai. */
static const struct {
  guint first, last;
  const char *like;
} built_in[] = {
  { 2, 2, "0.00" },
  { 14, 17, "d" },
  { 18, 21, "h" },
  { 22, 22, "d h" },
  { 27, 31, "d" },
  { 32, 33, "h" },
  { 34, 36, "d" },
  { 45, 45, "h" },
  { 46, 46, "[h]" },
  { 47, 47, "h" },
  { 50, 58, "d" },
  { 71, 74, "d" },
  { 75, 76, "h" },
  { 77, 77, "d h" },
  { 78, 78, "h" },
  { 79, 79, "[h]" },
  { 80, 80, "h" },
  { 81, 81, "d" },
};

typedef struct {
  GstRowXml parent;
  GHashTable *defined; /* from an id to its GstRowNumberFormat */
  GArray *ids;         /* of each style's format */
  gboolean is_in_formats;
  gboolean is_in_styles;
} Parser;

/* The last byte of the literal, bracket or single character at @at. */
static const char *
skip_token (const char *at)
{
  const char *last = NULL;

  if (*at == '"' || *at == '[')
    last = strchr (at + 1, *at == '"' ? '"' : ']');
  else if (strchr ("\\_*", *at) != NULL && at[1] != '\0')
    last = at + 1;
  return last != NULL ? last : at;
}

static GstRowShownAs
classify (const char *code)
{
  guint shown_as = GST_ROW_SHOWN_AS_NUMBER;
  gboolean has_m = FALSE;

  for (const char *at = code; *at != '\0' && *at != ';'; at = skip_token (at) + 1) {
    char letter = g_ascii_tolower (*at);
    gsize n_units = letter == '[' ? strspn (at + 1, "hmsHMS") : 0;

    if (n_units > 0 && at[n_units + 1] == ']')
      return GST_ROW_SHOWN_AS_ELAPSED;
    if (letter == 'y' || letter == 'd')
      shown_as |= GST_ROW_SHOWN_AS_DATE;
    else if (letter == 'h' || letter == 's')
      shown_as |= GST_ROW_SHOWN_AS_TIME;
    /* A date has digits only for the parts of a second. The letters are a word, as in Rs
     * 0. */
    else if (letter == '#' ||
        (letter == '0' &&
            (at == code || strchr (".,0", at[-1]) == NULL || shown_as == 0)))
      return GST_ROW_SHOWN_AS_NUMBER;
    has_m |= letter == 'm';
  }
  /* Alone, m is the month. */
  return shown_as == 0 && has_m ? GST_ROW_SHOWN_AS_DATE : shown_as;
}

static GstRowNumberFormat
parse_format (const char *code)
{
  gsize n_digits = strspn (code, "0");
  const char *rest = code + n_digits + (code[n_digits] == '.');
  gsize n_decimals = strspn (rest, "0");

  if (rest[n_decimals] == '\0' || rest[n_decimals] == ';')
    return (GstRowNumberFormat){ GST_ROW_SHOWN_AS_NUMBER, MIN (n_digits, G_MAXUINT8),
      MIN (n_decimals, G_MAXUINT8) };
  return (GstRowNumberFormat){ classify (code) };
}

static GstRowNumberFormat
find_format (const Parser *self, guint id)
{
  const GstRowNumberFormat *defined =
      g_hash_table_lookup (self->defined, GUINT_TO_POINTER (id));

  if (defined != NULL)
    return *defined;
  for (guint i = 0; i < G_N_ELEMENTS (built_in); i++)
    if (built_in[i].first <= id && id <= built_in[i].last)
      return parse_format (built_in[i].like);
  return (GstRowNumberFormat){ GST_ROW_SHOWN_AS_NUMBER };
}

static gboolean
start (GstRowXml *xml, const char *name, const char **attributes, GError **error)
{
  Parser *self = (Parser *) xml;
  const char *code = gst_row_xml_find (attributes, "formatCode");
  guint id;

  if (!gst_row_xml_parse_index (gst_row_xml_find (attributes, "numFmtId"), &id))
    id = 0;
  /* Conditional formats and named styles have elements of the same names. */
  if (xml->depth == 2) {
    self->is_in_formats = g_str_equal (name, "numFmts");
    self->is_in_styles = g_str_equal (name, "cellXfs");
  } else if (self->is_in_styles && g_str_equal (name, "xf")) {
    g_array_append_val (self->ids, id);
  } else if (self->is_in_formats && code != NULL) {
    GstRowNumberFormat format = parse_format (code);

    g_hash_table_insert (
        self->defined, GUINT_TO_POINTER (id), g_memdup2 (&format, sizeof format));
  }
  return TRUE;
}

gboolean
gst_row_styles_read (GArray *formats, GstRowParts *parts, const char *path,
    GCancellable *cancellable, GError **error)
{
  g_autoptr (GHashTable) defined = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  g_autoptr (GArray) ids = g_array_new (FALSE, FALSE, sizeof (guint));
  Parser parser = { { start }, defined, ids };

  if (!gst_row_xml_read (
          &parser.parent, parts, path, GST_ROW_XML_MAX_DESCRIPTION, cancellable, error))
    return FALSE;
  for (guint i = 0; i < ids->len; i++) {
    GstRowNumberFormat format = find_format (&parser, g_array_index (ids, guint, i));

    g_array_append_val (formats, format);
  }
  return TRUE;
}
