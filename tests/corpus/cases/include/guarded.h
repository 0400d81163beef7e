#ifndef GUARDED
#define GUARDED
guarded __LINE__ __INCLUDE_LEVEL__
#endif
