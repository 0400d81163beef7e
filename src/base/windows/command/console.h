/* The console belongs to the shell too, so what is changed must be put back. */
#pragma once

void console_prepare(void); /* for UTF-8 and colours, until exit() */
void console_restore(void);
