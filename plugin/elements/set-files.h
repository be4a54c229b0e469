/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which of the files of a folder or a glob a job reads. */
#pragma once

#include "elements/file-source.h"
#include "io/file-set.h"

/* Lists @set without the job's outputs. Fails on a file of another kind than the rest. */
gboolean gst_row_set_files_list (GstRowFileSet *set, GstRowElement *element,
    const GstRowFileSource *source, GCancellable *cancellable, GError **error);
