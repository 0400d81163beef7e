/* The environment, as this thread may read it. */
#pragma once

char **variables_to_read(void);   /* may be NULL */
void read_copied_variables(void); /* from now on, on this thread */
