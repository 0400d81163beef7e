#include "beside.h"
#include "../once.h"
