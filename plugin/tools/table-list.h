/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What show prints of a database file as a whole: its tables. */
#pragma once

#include "tools/request.h"

/* The database's URI if @request asks for that, or else NULL. */
char *table_list_find_uri (const Request *request);

gboolean table_list_show (const Request *request, const char *uri, GError **error);
