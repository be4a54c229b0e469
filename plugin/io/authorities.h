/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Whom TLS trusts by default. A client library's own default is a path on the
 * machine that built it. */
#pragma once

/* SSL_CERT_FILE, or else the system's file of certificates, or NULL if it has none. */
const char *gst_row_find_authorities (void);
