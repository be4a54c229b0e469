/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A small XML part that is edited in place: every byte that no edit touches stays. It has
 * the elements down to the third level, named as in xml-part.h. */
#pragma once

#include "formats/xlsx/parts.h"

typedef struct {
  char *name;
  GStrv attributes;    /* names and values in turn */
  GPtrArray *children; /* of GstRowXmlNode, without those that are inserted */

  /*< private >*/
  const char *start, *content, *content_end, *end;
  char *prefix; /* with its colon, or empty */
  GString *before, *appended, *after;
  gboolean has_new_attributes;
  gboolean is_removed;
} GstRowXmlNode;

typedef struct {
  GstRowXmlNode *root;
  GString *text;
} GstRowXmlTree;

GstRowXmlTree *gst_row_xml_tree_read (
    GstRowParts *parts, const char *path, GCancellable *cancellable, GError **error);
void gst_row_xml_tree_free (GstRowXmlTree *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowXmlTree, gst_row_xml_tree_free)

/* The part with its edits. */
char *gst_row_xml_tree_write (const GstRowXmlTree *self);

/* The first child with this name, or NULL. */
GstRowXmlNode *gst_row_xml_node_find (const GstRowXmlNode *self, const char *name);

/* The value of an attribute, or "". */
const char *gst_row_xml_node_get (const GstRowXmlNode *self, const char *attribute);

/* The text between its tags, as it is written. */
char *gst_row_xml_node_dup_content (const GstRowXmlNode *self);

void gst_row_xml_node_set (GstRowXmlNode *self, const char *attribute, const char *value);
void gst_row_xml_node_remove (GstRowXmlNode *self);

/* In the rest, the elements of @xml have no prefix, and get that of @self. */

/* Whether it is written just as @xml. */
gboolean gst_row_xml_node_equals (const GstRowXmlNode *self, const char *xml);

void gst_row_xml_node_insert_before (GstRowXmlNode *self, const char *xml);
void gst_row_xml_node_insert_after (GstRowXmlNode *self, const char *xml);
void gst_row_xml_node_append (GstRowXmlNode *self, const char *xml);
