/* Yoke's threads end by themselves when the host calls exit(), before Windows would end them wherever they are. */
#pragma once

void watch_for_exit(void);
void note_thread_end(void);
