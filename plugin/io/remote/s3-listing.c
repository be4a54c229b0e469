/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/error.h"
#include "io/remote/download.h"
#include "io/remote/remote.h"

#define READ_SIZE ((gsize) 64 << 10)

/* A page has 1,000 keys of up to 1 KiB, which escaping may triple. */
#define MAX_PAGE_SIZE ((gsize) 16 << 20)

typedef struct {
  char *key;
  guint64 size;
} Object;

typedef struct {
  GArray *objects;
  char *next; /* the next page's token */
  gboolean is_listing, is_truncated, is_escaped;
} Page;

static void
clear_object (gpointer object)
{
  g_free (((Object *) object)->key);
}

static void
page_clear (Page *self)
{
  g_array_unref (self->objects);
  g_free (self->next);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Page, page_clear)

static void
start_element (GMarkupParseContext *context, const char *name, const char **attributes,
    const char **values, gpointer data, GError **error)
{
  Page *self = data;

  self->is_listing |= g_str_equal (name, "ListBucketResult");
  if (g_str_equal (name, "Contents"))
    g_array_set_size (self->objects, self->objects->len + 1);
}

static void
take_text (GMarkupParseContext *context, const char *bytes, gsize size, gpointer data,
    GError **error)
{
  Page *self = data;
  const char *name = g_markup_parse_context_get_element (context);
  g_autofree char *text = g_strndup (bytes, size);
  Object *last = self->objects->len > 0
      ? &g_array_index (self->objects, Object, self->objects->len - 1)
      : NULL;

  if (g_str_equal (name, "Key") && last != NULL && last->key == NULL)
    last->key = g_steal_pointer (&text);
  else if (g_str_equal (name, "Size") && last != NULL)
    last->size = g_ascii_strtoull (text, NULL, 10);
  else if (g_str_equal (name, "NextContinuationToken") && self->next == NULL && size > 0)
    self->next = g_steal_pointer (&text);
  else if (g_str_equal (name, "IsTruncated"))
    self->is_truncated = g_str_equal (text, "true");
  else if (g_str_equal (name, "EncodingType"))
    self->is_escaped = g_str_equal (text, "url");
}

/* Keys are escaped as in a form, with + for a space. */
static gboolean
unescape_keys (Page *self)
{
  for (guint i = 0; i < self->objects->len; i++) {
    Object *object = &g_array_index (self->objects, Object, i);

    if (self->is_escaped && object->key != NULL) {
      g_autofree char *escaped = g_strdelimit (object->key, "+", ' ');

      object->key = g_uri_unescape_string (escaped, NULL);
    }
    if (object->key == NULL)
      return FALSE;
  }
  return TRUE;
}

static gboolean
parse_page (Page *self, const GString *text)
{
  static const GMarkupParser parser = { start_element, .text = take_text };
  g_autoptr (GMarkupParseContext) context =
      g_markup_parse_context_new (&parser, G_MARKUP_TREAT_CDATA_AS_TEXT, self, NULL);

  return g_markup_parse_context_parse (context, text->str, (gssize) text->len, NULL) &&
      g_markup_parse_context_end_parse (context, NULL) && self->is_listing &&
      unescape_keys (self);
}

static gboolean
fetch_page (Page *self, const char *prefix, const char *token, GCancellable *cancellable,
    GError **error)
{
  g_auto (GstRowRemoteFile) file = { gst_row_address_new_for_listing (
      prefix, token, error) };
  g_auto (GstRowDownload) download = { &file, .end = MAX_PAGE_SIZE, .omits_range = TRUE,
    .may_restart = TRUE };
  g_autoptr (GString) text = g_string_new (NULL);
  g_autofree char *buffer = g_malloc (READ_SIZE);
  gssize count = -1;

  while (file.address != NULL &&
      (count = gst_row_download_read (&download, buffer, READ_SIZE, cancellable, error)) >
          0)
    g_string_append_len (
        g_string_truncate (text, download.offset - count), buffer, count);
  return count == 0 &&
      ((parse_page (self, text) &&
           (!self->is_truncated ||
               (self->next != NULL && g_strcmp0 (self->next, token) != 0))) ||
          gst_row_fail (error, IO,
              "Cannot list {input:%s}: the answer is not S3's.\n"
              "Check that AWS_ENDPOINT_URL names an S3 server.",
              file.address->name));
}

gboolean
gst_row_s3_list (const char *prefix, GstRowS3Visit visit, gpointer data,
    GCancellable *cancellable, GError **error)
{
  g_autofree char *bucket = g_strndup (prefix, gst_row_url_split (prefix).path - prefix);
  g_autofree char *token = NULL;

  do {
    g_auto (Page) page = { g_array_new (FALSE, TRUE, sizeof (Object)) };

    g_array_set_clear_func (page.objects, clear_object);
    if (!fetch_page (&page, prefix, token, cancellable, error))
      return FALSE;
    for (guint i = 0; i < page.objects->len; i++) {
      const Object *object = &g_array_index (page.objects, Object, i);
      g_autofree char *url = g_strconcat (bucket, "/", object->key, NULL);

      if ((object->size > 0 || !g_str_has_suffix (url, "/")) &&
          !visit (url, object->size, data, error))
        return error == NULL || *error == NULL;
    }
    g_free (token);
    token = page.is_truncated ? g_steal_pointer (&page.next) : NULL;
  } while (token != NULL);
  return TRUE;
}
