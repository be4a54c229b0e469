/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/xlsx/relations.h"

#include "formats/xlsx/xml-part.h"

typedef struct {
  GstRowXml parent;
  GHashTable *relations;
  GHashTable *paths; /* from each path's normal form */
  const char *folder;
} Parser;

static void
free_relation (gpointer data)
{
  GstRowRelation *relation = data;

  g_free (relation->type);
  g_free (relation->path);
  g_free (relation);
}

/* Letter case does not count in a part's name, and some writers use backslashes. */
static char *
normalize (const char *path, const char *folder)
{
  g_autofree char *lower = g_strdelimit (g_ascii_strdown (path, -1), "\\", '/');

  return g_canonicalize_filename (lower, folder);
}

static const char *
find_part (const Parser *self, const char *target)
{
  g_autofree char *normal = normalize (target, self->folder);
  g_autofree char *unescaped = g_uri_unescape_string (normal, NULL);
  const char *path = g_hash_table_lookup (self->paths, normal);

  return path == NULL && unescaped != NULL ? g_hash_table_lookup (self->paths, unescaped)
                                           : path;
}

static gboolean
start (GstRowXml *xml, const char *name, const char **attributes, GError **error)
{
  Parser *self = (Parser *) xml;
  const char *id = gst_row_xml_find (attributes, "Id");
  const char *type = gst_row_xml_find (attributes, "Type");
  const char *target = gst_row_xml_find (attributes, "Target");

  if (id != NULL && type != NULL && target != NULL) {
    GstRowRelation relation = { g_path_get_basename (type),
      g_strdup (find_part (self, target)) };

    g_hash_table_insert (
        self->relations, g_strdup (id), g_memdup2 (&relation, sizeof relation));
  }
  return TRUE;
}

GHashTable *
gst_row_relations_read (GstRowParts *parts, GStrv paths, const char *source,
    GCancellable *cancellable, GError **error)
{
  g_autoptr (GHashTable) relations =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, free_relation);
  g_autoptr (GHashTable) by_normal =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autofree char *normal = normalize (source, "/");
  g_autofree char *folder = g_path_get_dirname (normal);
  g_autofree char *own = g_strconcat ("_rels", strrchr (normal, '/'), ".rels", NULL);
  Parser parser = { { start }, relations, by_normal, folder };
  const char *path;

  for (; *paths != NULL; paths++)
    g_hash_table_insert (by_normal, normalize (*paths, "/"), *paths);
  path = find_part (&parser, own);
  if (path != NULL &&
      !gst_row_xml_read (
          &parser.parent, parts, path, GST_ROW_XML_MAX_DESCRIPTION, cancellable, error))
    return NULL;
  return g_steal_pointer (&relations);
}

static gboolean
has_type (gpointer id, gpointer relation, gpointer type)
{
  return g_str_equal (((GstRowRelation *) relation)->type, type);
}

const GstRowRelation *
gst_row_relations_find (GHashTable *self, const char *type)
{
  return g_hash_table_find (self, has_type, (gpointer) type);
}
