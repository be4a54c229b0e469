/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the process may use of its machine. */
#pragma once

#include <glib.h>

/* The CPUs that it may run on, or fewer if a container's quota says so. */
guint gst_row_machine_count_cpus (void);

/* The machine's memory in bytes, or less if a container's limit says so. */
guint64 gst_row_machine_measure_memory (void);

/* The bytes that it may still map under ulimit -v and -d; G_MAXUINT64 without them. */
guint64 gst_row_machine_measure_room (void);

/* Each of glibc's arenas keeps memory of its own. Call before starting threads. */
void gst_row_machine_limit_malloc_arenas (guint64 count);

/* Call before starting threads. Fails if too little room is left to run in. */
gboolean gst_row_machine_prepare (GError **error);
