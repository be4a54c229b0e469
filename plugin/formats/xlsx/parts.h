/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The files that a workbook consists of. */
#pragma once

#include "base/byte-stream.h"

/* The first member of a source of parts. */
typedef struct _GstRowParts GstRowParts;
struct _GstRowParts {
  /* Called once, before open(). It may block. */
  GStrv (*list) (GstRowParts *self, GCancellable *cancellable, GError **error);
  /* @path is in the list. */
  GstRowReader *(*open) (GstRowParts *self, const char *path, GError **error);
  void (*close) (GstRowParts *self);
  void (*free) (GstRowParts *self);
  const char *name; /* of the workbook, for messages */
};
