/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the process may use of its machine. */
#pragma once

#include <glib.h>

/* The CPUs that it may run on, or fewer if a container's quota says so. */
guint gst_row_machine_count_cpus (void);
