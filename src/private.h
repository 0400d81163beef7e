/* What the command needs beyond yoke.h. Not installed, and not versioned. */
#pragma once

#include "api/inspect.h"
#include "base/alloc.h"
#include "base/command.h"
#include "base/file.h"
#include "base/os.h"
#include "base/timeline.h"
#include "base/trace_file.h"
#include "cluster/transport.h"
#include "gen/request.h"
#include "program/inspect.h"
