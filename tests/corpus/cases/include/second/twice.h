second
#if __has_include_next(<twice.h>)
third
#endif
