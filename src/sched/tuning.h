/* Every threshold by which Yoke decides what runs where and when, with its reason. None affects a result. */
#pragma once

#include "base/common.h"

/* ---- The queue ---- */

/* Commands of a context that are not complete. Starting one more waits until half have gone, so it is woken seldom. */
enum { MOST_IN_FLIGHT = 256 };

/* Launches that work on a device at once: one uploads, one computes and one downloads. */
enum { LAUNCHES_PER_DEVICE = 3 };

/* Started transfers of a context that run at once: one for each direction of a link. */
enum { TRANSFERS_AT_ONCE = 2 };

/* Threads for the callbacks at the ends of commands. A slow one then holds up few others. */
enum { CALLBACK_THREADS = 16 };

/* Launches that may wait for one device to start or compile. Later ones go ahead without it. */
enum { MOST_WAITING_FOR_BUILD = 4 };

/* A started launch on the CPU that is this short runs within the call: waking a thread for it would cost more. */
#define LONGEST_INLINE 250e-6
#define LARGEST_INLINE_BYTES (256 * KIB) /* likewise, for a transfer */

/* ---- Streams ---- */

/* What is on a stream cannot be cancelled, so there is little of it. One launch is no longer than a chunk. */
#define LONGEST_STREAM_BACKLOG 0.1

/* A wait ends at the first fence behind its command. A fence costs about a microsecond. */
#define FENCE_SECONDS 200e-6
enum { FENCE_COMMANDS = 32 };

/* A thread that starts this many commands completes those that are done, while they are still in its cache. */
enum { COLLECT_EVERY = 48 };

/* Handing a driver's batch to the device costs a microsecond. Shorter commands go with the next fence. */
#define SHORTEST_FLUSHED 20e-6

/* Timing a command costs a few microseconds. Long ones are always timed, and others once in so many launches. */
#define ALWAYS_TIMED_SECONDS 1e-3
enum { TIMED_EVERY = 256 };

/* Waiting callers spin for this long, as they would in a driver. A sleep overshoots by some 60 microseconds. */
#define CALLERS_SPIN_SECONDS 2e-3

/* While nobody waits, streams are looked at this often, and for this long after they have run dry. */
#define WATCH_SECONDS 2e-3
#define WATCH_IDLE_SECONDS 20e-3

/* Reads and writes up to this size go through a stream's own page-locked ring, and keep the host's copy up to date. */
#define SMALL_TRANSFER_BYTES (64 * KIB)
#define RING_BYTES MIB

/* The host's time to put a command on a stream, and so the least that one costs. */
#define ENQUEUE_SECONDS 3e-6

/* A graph saves about two microseconds a launch, and takes about five a launch to make. */
#define LONGEST_REPLAYED 50e-6
enum { LEAST_REPLAYS = 8, USUAL_RECORDING = 64 };

/* ---- Chunks ---- */

/* Two chunks may be in flight, and a display's watchdog allows about 100 ms. */
#define LONGEST_CHUNK 0.05

/* A rate reflects about this much of the latest work. */
#define MEMORY_SECONDS 0.01

/* Staging needs several chunks in flight, but never for longer than this. More would be work that others cannot take.
 */
#define LONGEST_BACKLOG 0.01

/* A device with less of the work than this gains the launch little, and can cost it much by ending late. */
#define MINOR_PORTION 0.2

/* A chunk is at most this many times the largest so far. One that is this many times too slow may be a stall. */
enum { GROWTH = 4, STALL = 8 };

/* Items in the first chunk of a kernel that prints. Later chunks are sized by how much it printed. */
enum { FIRST_PRINTING_ITEMS = 1024 };

/* More windows in flight than this would not be faster, however much memory the device has. */
#define MOST_WINDOW_BYTES (1024 * MIB)

/* The first chunks run cold, and say little about the rest. */
#define SETTLING_SECONDS 0.01

/* A wait this long was compiling, which later launches will not repeat. */
#define COMPILE_SECONDS 5e-3

/* ---- The CPU's threads ---- */

/* A batch of groups should outweigh drawing it, and work must outweigh handing it to another thread. */
#define SHORTEST_BATCH 2e-6
#define USUAL_BATCH 100e-6
#define WORTH_A_THREAD 15e-6

/* A pool thread spins for a while after its work. So when launches follow each other this closely, only the first has
 * to wake it, and far less work is worth handing over. */
#define SERIES_GAP 50e-6
#define WORTH_AN_AWAKE_THREAD 2.5e-6

/* A thread's own copy of an array of sums must be started and folded in, so it pays only with more items than elements.
 * An item that is slow has a loop, and counts for one more in each of these. */
#define SECONDS_AN_ATOMIC 10e-9
enum { MOST_OWN_COPY_BYTES = 16 << 20 };

/* The CPU builds a kernel for the class of its first launch, and for one more that needs it. Later classes share a code
 * until they have taken this long, when it is worth a millisecond to weigh their gangs. */
enum { CODES_FOR_OWN_CLASS = 2 };
#define FIRST_REVIEW 4e-3

/* Estimates within this factor tell nothing. A gang that was not among those weighed leaves lanes idle. */
#define CLOSE_GANG 2.0
#define UNWEIGHED_GANG 3.0F

/* The runner-up is built once the kernel has run for this many builds, each of which counts for at least so long, since
 * the first may have come from the cache. The two then take turns, half as many if one wins clearly. */
#define TRIAL_AFTER_BUILDS 6
#define LEAST_BUILD 0.15
#define LEAST_GENERATION 2e-3 /* for machine code of Yoke's own, with room for the slower gang's turns */
enum { GANG_TRIALS = 8 };
#define CLEAR_WIN 1.5

/* ---- Staging ---- */

/* Large enough that a copy's fixed cost vanishes, small enough that it is still in cache when the link reads it. */
#define SLOT_BYTES (4 * MIB)

/* Less than this costs more in calls and threads than it gains in overlap. */
#define SMALLEST_USEFUL_BYTES (256 * KIB)

/* So many rows are worth widening to this length. Below a page, each costs the host a miss in its page tables for few
 * bytes, and the link a short burst. */
enum { MANY_ROWS = 64, USEFUL_ROW_BYTES = 4096 };

/* The link is idle while the first pieces of an upload are packed, and the last of a download unpacked. So a piece is
 * at most this part of its distance from that end. */
enum { RAMP = 16 };

/* With two slots each, this keeps staging memory at 256 MiB however many cores and devices there are. */
enum { MOST_STAGERS = 32, MOST_STAGERS_EACH = 16 };

/* Of so many stagers, one takes chunks that exceed a slot. The others help it with the pieces. */
enum { STAGERS_FOR_LARGE_CHUNK = 2 };

/* A launch of more chunks than this pays for making all of a device's slots at once. */
enum { CHUNKS_TO_STOCK = 8 };

/* A thread leaves a launch after this many chunks in a row for which it waited this many times as long as it worked. */
enum { IDLE_CHUNKS = 3, IDLE_FACTOR = 3 };

/* A core stages an item only while that costs less than this part of computing it. */
#define STAGING_PAYS_BELOW 0.5

/* More than this does not stay in cache, so its stores bypass it. */
#define CACHE_BYTES (32 * MIB)

/* Results up to this size wait on the host until all have arrived. Larger ones are committed as they come. */
#define MOST_HELD_BYTES (128 * MIB)

/* Page-locking takes this long for a byte, and saves about this part of what staging takes. Small arrays gain nothing
 * that shows. */
#define LOCKING_SECONDS (60e-3 / 0x1p30)
#define LOCKING_SAVES 0.25
#define SMALLEST_LOCKED_BYTES MIB

/* ---- Device memory ---- */

/* After a device ran short, others may have given their memory back by then. */
#define SHORTAGE_SECONDS 2

/* A launch plans again with a quarter less each time, so this covers any device. */
enum { MOST_REPLANS = 64 };

/* Freed blocks wait for reuse, because a driver takes hundreds of microseconds to make one. The host's are cheap. */
#define MOST_IDLE_BYTES (1024 * MIB)
#define MOST_IDLE_HOST_BYTES (32 * MIB)
enum { MOST_IDLE_BLOCKS = 512 };

/* ---- Line-ups on host arrays ---- */

/* Below this, fixed costs decide, and trying a device is cheap. */
#define SHORT_LAUNCH 3e-3

/* About the most that a first launch on a device loses to later ones. */
#define COLD_SECONDS 30e-3

/* All together must win by this much: one device alone is steadier, and leaves the others free. */
#define TEAM_HANDICAP 1.03

/* A busy host slows every line-up at once, so a time from earlier must win by this much over a fresh one. */
#define STALE_HANDICAP 1.15

/* A line-up that takes less than this many times as long as the best may yet turn out to be better. */
#define WITHIN_REACH 1.5

/* The same, once it has had two warm launches. */
#define CLOSE_BEHIND 1.05

/* In the long run, trying one line-up again takes a hundredth of the time. */
enum { PATIENCE = 100, FIRST_RETRY = 8, LONGEST_TRIAL = 8 };

/* A light launch is not shared if more than this part of its bytes are merged. */
enum { MERGED_PART = 8 };

/* A launch that runs whole cannot be joined later, so it does without a sleeping GPU only if it is sure to be short. */
enum { FEW_ITEMS = 1 << 22 };

/* A scalar may set the work of a loop. A rate from other values is trusted only where a wrong guess costs little. */
#define LONGEST_GUESS 2e-3

/* ---- Partitions of kept arrays ---- */

/* Guesses, in bytes a second: a link until it is timed, a link between peers, and copying on one core, on all, and on a
 * GPU. */
#define LINK_RATE 10e9
#define PEER_RATE 25e9
#define CORE_COPY_RATE 4e9
#define HOST_COPY_RATE 30e9
#define DEVICE_COPY_RATE 300e9

/* What sharing adds to a launch: for each peer its calls to the driver, or else waking threads and waiting. */
#define PEER_SECONDS 10e-6
#define TEAM_SECONDS 80e-6

/* What moving costs however little moves: the streams drain, and the first launches run cold. */
#define MOVE_SECONDS 100e-6

/* Another partition must be predicted to win by this much. Predictions are rough, and staying is free. */
#define MOVE_HANDICAP 1.08

/* Trials, and moves to a team that no work in sight pays for, each get this part of the time so far. */
#define TRIAL_BUDGET 0.02

/* A stay of less than this many times the cost of its move doubles what the next move must gain. */
enum { SHORT_STAY = 50 };

/* Gains are taken to go on for the work in sight once they have held for this many launches. */
enum { LAUNCHES_TO_TRUST = 3 };

/* After a move to the host, so many launches are not held against it, unless they outlast SETTLING_SECONDS. */
enum { SETTLING_LAUNCHES = 64 };

/* The host's delays are averaged over about so many launches, of which one that runs elsewhere counts for this part.
 * Starting its threads is forgiven. A delay of more than a few time slices is more likely dearer work. */
enum { DELAYS_REMEMBERED = 4096 };
#define DELAY_FADING (1.0 / 16)
#define FORGIVEN_DELAY 2e-3
#define LONGEST_DELAY 20e-3

/* A device's first timing ran cold. */
enum { SAMPLES_TO_TRUST = 2 };

/* Even a kernel that does nothing takes this part of a device's round trip. A trial on the CPU finds its caches cold
 * and its threads asleep, which costs about this long. Both are taken off a time, but leave this part of it. */
#define EMPTY_KERNEL_PART 0.25
#define COLD_CORES_SECONDS 30e-6
#define LEAST_WORK_PART 0.125

/* What a trial costs at least: the streams drain, threads wake, and the host's pages are new. */
#define TRIAL_SECONDS 1e-3

/* Weighing the devices costs half a microsecond. Of a kernel's launches that are this short, one in so many does it for
 * all. */
#define LONGEST_UNWEIGHED 100e-6
enum { WEIGHED_EVERY = 16 };

/* A trial is the whole launch if that should take at most this many times as long, and else this part at least. */
#define WHOLE_TRIAL_FACTOR 4
#define LEAST_TRIAL_PORTION (1.0 / 256)

/* A device that is not in use compiles in the background only for a program that has run this long. It may do
 * so sooner if most of the time goes on waiting for a GPU, as with tiny launches that are each waited for. */
#define BUILD_AFTER_SECONDS 0.1
#define BUILD_FASTER_AFTER_SECONDS 0.01

/* Others join a launch on kept arrays once what is left of it takes this long, and this many times moving them. */
#define LEAST_JOINED_SECONDS 0.02
enum { JOIN_FACTOR = 4 };

/* A launch that could be shared gets footprints for its own scalars if it takes this many times as long as finding
 * them. */
enum { ANALYSIS_FACTOR = 50 };

/* ---- Spread arrays ---- */

/* An extent's slack, as a part of what is needed, so that wider halos and small changes of the shares move no mirror.
 */
#define MOST_SLACK 0.25

/* Slack leaves this part of a device's memory, because blocks are rounded up. */
#define ROUNDING_RESERVE (1.0 / 32)

/* A share of spread arrays leaves this part of a device's memory for rounding, slack and the windows of host arrays. */
#define SPREAD_MARGIN (1.0 / 32)

/* Before any launch, the halos are not known. This part of a device's memory is left for them. */
#define HALO_RESERVE (1.0 / 16)

/* An array that takes less than this part of what a device could give it is not worth cutting before a launch needs
 * that. */
#define SMALLEST_SPREAD (1.0 / 64)

/* An array leaves the working set after one or two epochs of this many launches. Few loops have more. */
enum { EPOCH_LAUNCHES = 64 };

/* A team leaves for a device that is too small only once that has gained in this many launches running. One slow
 * launch, as when extents move, says nothing of the next. */
enum { LAUNCHES_TO_SPILL = 8 };

/* Extents have slack for the shares to shift by about this part of themselves, where the devices have room for it. */
#define SHIFT_IN_SLACK 0.125

/* Running the interior while the halos travel takes two more orderings of queues and up to two more dispatches, some 15
 * microseconds of the host's. In a shorter launch, that would cost more than waiting for the halos does. */
#define SHORTEST_OVERLAPPED 100e-6

/* An edge is at most this part of its share, or too little would be left to hide the halos behind. */
enum { EDGES_IN_SHARE = 4 };

/* ---- Footprints from index arrays ---- */

/* A study reads the indices on one core, often from fresh pages, at about this many bytes a second. It takes this many
 * analyses besides. */
#define STUDY_RATE 1e9
enum { SURVEYS_IN_STUDY = 4 };

/* Moving less than this takes no longer than the call to move a halo. */
#define SMALLEST_STUDIED_BYTES (16 * KIB)

/* A kernel may spend this long on studies before they have paid, which is less than its first launch loses anyway. */
#define STUDY_ADVANCE 20e-3

/* ---- Local sizes ---- */

/* Below this, the cost of launching hides what a local size is worth. */
#define SHORTEST_FOR_GROUPS 50e-6

/* The work may change between launches. So two shapes take turns, and the challenger's worst launch must clearly beat
 * the other's best. */
#define GROUP_MARGIN 0.97
enum { GROUP_WINS = 2, GROUP_FIRST_SAMPLES = 2 };

/* ---- Chains ---- */

/* A step that touches less gains nothing by a chain: its moves are short, or its arrays stay in cache anyway. */
#define SMALLEST_STAGED_CHAIN (4 * MIB)
#define SMALLEST_CACHED_CHAIN (CACHE_BYTES / 2)

/* Kept arrays that take at most this part of a GPU are not weighed for a chain. Swaps may bring in more arrays. */
enum { UNCHAINED_PART = 4 };

/* A core's tile should stay in its own cache. Halos may need a larger one, which the shared cache still holds. */
#define CACHED_TILE (512 * KIB)
#define LARGEST_CACHED_TILE (8 * MIB)

/* On the CPU, a chain must leave at most this part of the traffic to memory. Caches hide some of the rest. */
#define CACHING_MUST_LEAVE 0.75

/* The part of the work that tiles may repeat for their halos, and the part that they aim for. */
#define MOST_REPEATED (1.0 / 16)
#define USUAL_REPEATED (1.0 / 32)

/* One tile goes up, one computes and one comes down. With fewer than the second in all, or for each core, little would
 * overlap or balance. */
enum { TILES_IN_FLIGHT = 3, LEAST_TILES = 4, TILES_FOR_BALANCE = 16 };

/* Cells are fine enough to share dear work evenly, but each takes about 0.2 us a step to work out. */
enum { FEWEST_CELLS = 512, CELLS_IN_LEAST_TILE = 8, MOST_CELL_STEPS = 1 << 17 };

/* Weighing stops after this many steps that gain nothing. A step is analysed for its own scalars if that is this short.
 */
enum { MOST_GAINLESS_STEPS = 6 };
#define LONGEST_CHAIN_ANALYSIS 1e-3

/* A chain of started launches cannot be cancelled, and none of them ends before all do. */
#define LONGEST_STARTED_CHAIN 1.0
#define LOOPLESS_RATE 1e9 /* items a second on a core, of a kernel with no loop that has not been timed */

/* After each weighing that finds no chain, a kernel's started launches go twice as long without, up to this power.
 * The power itself doubles where scalars keep changing, since each weighing then analyses the kernel anew. */
enum { MOST_CHAIN_MISSES = 10 };

/* A sequence keeps its host arrays on the devices if that saves this many bytes. Each move counts for some more. */
#define SMALLEST_KEPT_SAVING (2 * MIB)

/* ---- Algorithms ---- */

/* A context keeps the programs of so many types and expressions, in case a caller writes numbers into the text. */
enum { MOST_ALGORITHM_PROGRAMS = 256 };

/* A sort's runs: a few for each core, to even out their speeds; for a GPU's unit, a multiple of the groups that it may
 * hold. A shorter run on a core would spend more on its counts than on its keys. */
enum { SORTED_RUNS_FOR_CORE = 4, SORTED_RUNS_FOR_UNIT = 12, SHORTEST_SORTED_RUN = 1 << 14 };

/* Bytes of keys a second. A GPU's dozen launches and two trips take about as long as the shortest sort that goes there.
 */
#define CORE_SORTING_RATE 4e8
#define SHORTEST_SORT_ON_GPU 5e-4

/* ---- Flows ---- */

/* Commands of a sequence that are in flight: enough to keep a stream busy over a sleep, and well under MOST_IN_FLIGHT.
 */
enum { STEPS_IN_FLIGHT = 128, BATCHES_IN_FLIGHT = 16 };

/* A pool's tasks that wait, unless it is given a number. */
enum { USUAL_POOL_CAPACITY = 256 };

/* Frames under way in a stage of a pipeline: one moves while the other computes. */
enum { FRAMES_PER_STAGE = 2 };
