/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A temporary file that several spools and threads may share. It is made at the first
 * write. It has no name, and so is private and gone however the process ends. */
#pragma once

#include <glib.h>

typedef struct _GstRowTempFile GstRowTempFile;

/* @folder must outlive the file. */
GstRowTempFile *gst_row_temp_file_new (const char *folder);
GstRowTempFile *gst_row_temp_file_ref (GstRowTempFile *self);
void gst_row_temp_file_unref (GstRowTempFile *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowTempFile, gst_row_temp_file_unref)

/* Before any other use: its first @size bytes stay in memory, and the file is made only
 * for those after them. */
void gst_row_temp_file_keep_in_memory (GstRowTempFile *self, guint64 size);

/* -1 until the first bytes are set aside on disk. */
int gst_row_temp_file_get_fd (const GstRowTempFile *self);

/* Sets aside @size bytes, at the end unless it has slots, and sets *@offset to where they
 * start. */
gboolean gst_row_temp_file_extend (
    GstRowTempFile *self, gsize size, guint64 *offset, GError **error);

/* From now on, what is set aside with about @size bytes gets a slot of that size, which
 * can be used again. That is cheaper than new room. */
void gst_row_temp_file_use_slots (GstRowTempFile *self, gsize size);

/* These bytes, which were set aside at once, are no longer needed. */
void gst_row_temp_file_release (GstRowTempFile *self, guint64 offset, gsize size);

gboolean gst_row_temp_file_write (
    GstRowTempFile *self, guint64 offset, const void *bytes, gsize size, GError **error);
gboolean gst_row_temp_file_read (
    GstRowTempFile *self, guint64 offset, void *bytes, gsize size, GError **error);

/* Makes the empty file @size zeros, and maps them. They last until munmap(). */
char *gst_row_temp_file_map (GstRowTempFile *self, gsize size, GError **error);

/* Gives the room of these bytes back to the disk, if its file system can. */
void gst_row_temp_file_discard (GstRowTempFile *self, guint64 offset, guint64 size);
