/* The file of --inputs. */
#ifndef HONE_CLI_GIVEN_H
#define HONE_CLI_GIVEN_H

#include "cli/cli.h"
#include "interp/given.h"

/* The caller frees its root, which is NULL if `path` is. */
interp_source cli_read_inputs(cli_session *session, const char *path);

#endif
