first
#if __has_include_next(<twice.h>)
#include_next <twice.h>
#endif
