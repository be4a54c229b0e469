/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/block.h"

#include <sys/mman.h>

#define SMALLEST_RECYCLED_BITS 14
#define LARGEST_RECYCLED_BITS 20
#define SMALLEST_RECYCLED ((gsize) 1 << SMALLEST_RECYCLED_BITS)
#define LARGEST_RECYCLED ((gsize) 1 << LARGEST_RECYCLED_BITS)
#define CACHE_LINE 64
#define LARGEST_PAGE ((gsize) 64 << 10) /* of the ordinary ones */

#define SPARES_PER_SIZE 32

/* Held rows lie in the two largest sizes, and must leave memory when they go to disk. */
#define LARGEST_SPARES 1

/* Recycling would hide a use after free from the sanitizer. */
#if defined(__SANITIZE_ADDRESS__) || g_macro__has_feature(address_sanitizer)
#define KEEPS_SPARES FALSE
#else
#define KEEPS_SPARES TRUE
#endif

/* Each slot is taken and filled atomically, so threads share no lock and a fork() is
 * safe. The first slots are tried first, and so hold the blocks that are still in a
 * cache. */
static GstRowBlock *spares[LARGEST_RECYCLED_BITS + 1][SPARES_PER_SIZE];

void
gst_row_owner_init (GstRowOwner *self, gsize weight, void (*free) (GstRowOwner *))
{
  g_atomic_ref_count_init (&self->references);
  self->weight = weight;
  self->free = free;
}

gpointer
gst_row_owner_ref (gpointer owner)
{
  g_atomic_ref_count_inc (&((GstRowOwner *) owner)->references);
  return owner;
}

void
gst_row_owner_unref (gpointer owner)
{
  GstRowOwner *self = owner;

  if (g_atomic_ref_count_dec (&self->references))
    self->free (self);
}

static GstRowBlock *
allocate (gsize capacity)
{
  GstRowBlock *self = g_malloc (sizeof *self + CACHE_LINE + capacity + GST_ROW_PADDING);
  char *data = (char *) (self + 1);

  self->data = data + (-(guintptr) data & (CACHE_LINE - 1));
  self->capacity = capacity;
  return self;
}

static void
free_small (GstRowOwner *owner)
{
  g_free (owner);
}

static GstRowBlock *
take_spare (guint bits)
{
  GstRowBlock *found = NULL;

  for (guint i = 0; i < SPARES_PER_SIZE && found == NULL; i++)
    if (g_atomic_pointer_get (&spares[bits][i]) != NULL)
      found = g_atomic_pointer_exchange (&spares[bits][i], NULL);
  return found;
}

static void
recycle (GstRowOwner *owner)
{
  GstRowBlock *self = (GstRowBlock *) owner;
  GstRowBlock **slots = spares[g_bit_storage (self->capacity - 1)];
  guint n_slots =
      self->capacity >= LARGEST_RECYCLED / 2 ? LARGEST_SPARES : SPARES_PER_SIZE;

  for (guint i = 0; KEEPS_SPARES && i < n_slots; i++)
    if (g_atomic_pointer_get (&slots[i]) == NULL &&
        g_atomic_pointer_compare_and_exchange (&slots[i], NULL, self))
      return;
  g_free (self);
}

/* Mapped directly, since malloc() may keep freed memory and so break a memory limit. */
static GstRowBlock *
map_huge (gsize capacity)
{
  gsize length = (capacity + GST_ROW_PADDING + LARGEST_PAGE - 1) & -LARGEST_PAGE;
  char *mapped = mmap (NULL, length + GST_ROW_HUGE_PAGE, PROT_READ | PROT_WRITE,
      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  gsize misalignment = -(guintptr) mapped & (GST_ROW_HUGE_PAGE - 1);
  GstRowBlock *self = g_new (GstRowBlock, 1);

  if (mapped == MAP_FAILED)
    g_error ("failed to allocate %" G_GSIZE_FORMAT " bytes", length);

  self->data = mapped + misalignment;
  self->capacity = length - GST_ROW_PADDING;
  if (misalignment > 0)
    munmap (mapped, misalignment);
  munmap (self->data + length, GST_ROW_HUGE_PAGE - misalignment);
  /* Ordinary pages are no reliable gain even where a virtual machine is slow to hand out
   * huge ones, and they slow the runs in which it is not. */
  madvise (self->data, length, MADV_HUGEPAGE);
  return self;
}

static void
unmap_huge (GstRowOwner *owner)
{
  GstRowBlock *self = (GstRowBlock *) owner;

  munmap (self->data, self->capacity + GST_ROW_PADDING);
  g_free (self);
}

GstRowBlock *
gst_row_block_new (gsize capacity)
{
  GstRowBlock *self;

  if (capacity < SMALLEST_RECYCLED) {
    self = allocate (capacity);
    gst_row_owner_init (&self->owner, self->capacity, free_small);
  } else if (capacity <= LARGEST_RECYCLED) {
    guint bits = g_bit_storage (capacity - 1);

    self = take_spare (bits);
    if (self == NULL)
      self = allocate ((gsize) 1 << bits);
    gst_row_owner_init (&self->owner, self->capacity, recycle);
  } else {
    self = map_huge (capacity);
    gst_row_owner_init (&self->owner, self->capacity, unmap_huge);
  }
  self->size = 0;
  return self;
}

void
gst_row_block_grow (GstRowBlock **block, gsize room)
{
  g_autoptr (GstRowBlock) old = *block;

  *block = gst_row_block_new (MAX (old->size + room, 2 * old->capacity));
  memcpy ((*block)->data, old->data, old->size);
  (*block)->size = old->size;
}
