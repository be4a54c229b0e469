/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "spill/scratch.h"

#include <sys/mman.h>

#include "spill/temp-file.h"

/* Less is not worth a file. */
#define MIN_MAPPED_SIZE ((gsize) 1 << 20)

static void
unmap (GstRowOwner *owner)
{
  GstRowBlock *self = (GstRowBlock *) owner;

  munmap (self->data, self->capacity);
  g_free (self);
}

GstRowBlock *
gst_row_scratch_new (gsize size, GstRowBudget budget, GError **error)
{
  g_autoptr (GstRowTempFile) file = NULL;
  GstRowBlock *self;
  char *data;

  if (size <= MAX (budget.limit, MIN_MAPPED_SIZE)) {
    self = gst_row_block_new (size);
    memset (self->data, 0, size);
    return self;
  }
  file = gst_row_temp_file_new (budget.temp_dir);
  if ((data = gst_row_temp_file_map (file, size, error)) == NULL)
    return NULL;
  self = g_new (GstRowBlock, 1);
  *self = (GstRowBlock){ .data = data, .capacity = size };
  gst_row_owner_init (&self->owner, 0, unmap);
  return self;
}
