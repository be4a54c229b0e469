/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/jsonl/json-path.h"

#include "base/setting-parse.h"

typedef enum {
  BYTE_IN_NAME,
  BYTE_SEPARATOR,
  BYTE_EITHER,
} ByteKind;

struct _GstRowJsonPath {
  GString *names; /* without backticks */
  GString *kinds; /* a ByteKind for each of those bytes */
};

GstRowJsonPath *
gst_row_json_path_new (const char *text)
{
  GstRowJsonPath *self = g_new (GstRowJsonPath, 1);
  gboolean is_quoted = FALSE;

  *self = (GstRowJsonPath){ g_string_new (NULL), g_string_new (NULL) };
  for (const char *at = text; *at != '\0'; at++) {
    ByteKind kind = BYTE_IN_NAME;

    if (*at == '`' && !(is_quoted && at[1] == '`')) {
      is_quoted = !is_quoted;
      continue;
    }
    at += *at == '`';
    if (*at == '.' && !is_quoted)
      kind = at[1] == '`' || (at > text && at[-1] == '`') ? BYTE_SEPARATOR : BYTE_EITHER;
    g_string_append_c (self->names, *at);
    g_string_append_c (self->kinds, (char) kind);
  }
  return self;
}

void
gst_row_json_path_free (GstRowJsonPath *self)
{
  g_string_free (self->names, TRUE);
  g_string_free (self->kinds, TRUE);
  g_free (self);
}

gssize
gst_row_json_path_follow (const GstRowJsonPath *self, gssize step, GstRowCell name)
{
  const gsize end = step + name.size;

  if (step < 0 || end > self->names->len ||
      memcmp (self->names->str + step, name.bytes, name.size) != 0 ||
      memchr (self->kinds->str + step, BYTE_SEPARATOR, name.size) != NULL)
    return GST_ROW_JSON_OFF_PATH;
  if (end == self->names->len)
    return GST_ROW_JSON_PATH_END;
  return self->kinds->str[end] != BYTE_IN_NAME ? (gssize) end + 1 : GST_ROW_JSON_OFF_PATH;
}

void
gst_row_json_path_append_name (GString *text, GstRowCell name)
{
  g_autofree char *copy = NULL;

  if (memchr (name.bytes, '`', name.size) == NULL) {
    g_string_append_len (text, name.bytes, name.size);
    return;
  }
  copy = g_strndup (name.bytes, name.size);
  gst_row_append_name (text, copy);
}
