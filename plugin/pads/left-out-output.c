/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "pads/left-out-output.h"

#include <fcntl.h>
#include <unistd.h>

#include "formats/xlsx/sheet-name.h"
#include "io/descriptor.h"

#define CHUNK_SIZE ((gsize) 64 << 10)

static gboolean
starts_with (int fd, const char *path)
{
  g_autofree char *old = g_malloc (CHUNK_SIZE), *new = g_malloc (CHUNK_SIZE);
  int old_fd = open (path, O_RDONLY | O_CLOEXEC);
  goffset offset = 0;
  gssize count;

  while ((count = pread (old_fd, old, CHUNK_SIZE, offset)) > 0 &&
      pread (fd, new, count, offset) == count && memcmp (old, new, count) == 0)
    offset += count;
  gst_row_descriptor_close (&old_fd);
  return count == 0;
}

gboolean
gst_row_check_left_out_output (GstRowJob *job, const GstRowTarget *target,
    const GstRowFileWriter *writer, GError **error)
{
  /* A workbook is left out whole, also if only a new sheet is added to it. */
  g_autofree char *path = gst_row_sheet_split_output (target->path, NULL);
  const char *replaced = gst_row_file_writer_get_replaced (writer);
  g_autofree char *set = replaced != NULL && !target->may_be_stacked
      ? gst_row_job_dup_set_of_output (job, path)
      : NULL;

  return set == NULL || starts_with (gst_row_file_writer_get_new_fd (writer), path) ||
      gst_row_fail (error, SETTINGS,
          "%s may be one of the data files of {input:%s}, so it is not replaced by a "
          "result that was made without it.\n"
          "Write to another folder, or set {if-exists=replace} if it is an earlier result.",
          replaced, set);
}
