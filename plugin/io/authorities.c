/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "io/authorities.h"

#include <glib.h>

const char *
gst_row_find_authorities (void)
{
  static const char *const usual[] = {
    "/etc/ssl/certs/ca-certificates.crt",                /* Debian, Ubuntu, Arch */
    "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", /* Fedora, Red Hat */
    "/etc/ssl/ca-bundle.pem",                            /* SUSE */
  };
  const char *chosen = g_getenv ("SSL_CERT_FILE");

  if (chosen != NULL && *chosen != '\0')
    return chosen;
  for (guint i = 0; i < G_N_ELEMENTS (usual); i++)
    if (g_file_test (usual[i], G_FILE_TEST_EXISTS))
      return usual[i];
  return NULL;
}
