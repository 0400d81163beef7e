/* Where a program's kept arrays live: on one device, or cut among a team. Arrays that are launched together have one
 * partition, and launches follow it. Each other partition has an account of what it would have gained lately, and the
 * arrays move when one has earned the move. Arrays that overflow their devices go at once to a team that has room.
 * Forecasts come in and decisions go out: no clock, no lock. */
#pragma once

#include "base/alloc.h"

typedef struct device_forecast {
    bool is_able;        /* to run the launch, without starting or compiling */
    bool is_timed;       /* else its times are guesses */
    double seconds;      /* for the whole launch, alone */
    double team_seconds; /* the same at its speed beside others */
    double wait_seconds; /* what the caller's wait adds */
    double link_rate;    /* bytes a second; 0 if it works in place */
    const void *family;  /* of peers, or NULL */

    /* Where memory is short; else zeros. */
    double overflow;      /* the part of the arrays that it has no room for */
    double spill_seconds; /* what streaming or eviction adds to the whole launch, if its share does not fit */
    double strength;      /* against the others', if it could hold a share, able or not */
} device_forecast;

typedef struct forecast {
    const device_forecast *devices;
    bool splits;
    double bytes;           /* that the launch touches */
    double crossing_bytes;  /* that would cross each time, if it were cut in two */
    uint64_t ahead, period; /* launches in sight, and after how many they repeat */
    unsigned unweighed;     /* earlier launches like it, which it stands for too */
    bool is_tight;          /* some device overflows */
} forecast;

typedef struct account {
    double gain;    /* seconds, never below 0 */
    uint64_t since; /* the launch at which it was last 0 */
} account;

/* What an array counts for among those that are in use. */
typedef struct use_record {
    uint64_t epoch;
    int64_t bytes;
    bool was_used;
} use_record;

typedef struct partition {
    unsigned references;
    int64_t bytes; /* of its arrays */
    size_t device_count, leader;
    bool is_set, is_team;
    double *weights;       /* one for each device; they add up to 1, and the leader's is largest */
    double *trial_weights; /* room for as many */
    account *accounts;     /* for each device alone, and then for the best team */
    uint64_t launches, settled_at;
    double seconds, stay_seconds, trial_seconds; /* in all, since the last move, and spent on trials */
    double move_seconds, prepaid_seconds;        /* of the last move, and what is still expected of that */
    double patience;
    double delay_seconds, delayed_launches; /* what the host has lately taken beyond its forecasts, and in how many */
    double spilled_seconds;                 /* that a team with room would have saved since the last move */
    uint64_t uses;                          /* launches whose arrays have been counted */
    int64_t used_bytes[2];                  /* in this epoch of those, and in the one before */
} partition;

partition *partition_create(size_t device_count); /* with no weights and no references. mem_free() frees it */
void partition_set(partition *p, const double *weights);
void partition_set_one(partition *p, size_t device);

/* The working set: arrays that launches have come back to lately. Each launch begins, and then names its arrays, for
 * which it gets the bytes that they count for. */
void partition_begin_uses(partition *p);
int64_t partition_use(partition *p, use_record *array, int64_t bytes);
int64_t partition_working_bytes(const partition *p);

/* Weights by strength, but none beyond its device's room. False if they cannot hold it all. */
bool spread_weights(const device_forecast *devices, size_t count, double *weights);

/* If the launch would overflow its devices, moves to a team that has room, unless the timings speak against that. Its
 * members need not be able yet. `scratch` has room for weights. */
bool partition_make_room(partition *p, const forecast *f, double *scratch);

/* Books the launch, moves the partition if that is due, and gives the launch's own weights: the partition's, or one
 * device's if it should not be cut, or a trial's. Returns the time that it should take. The leader is able. */
double partition_choose(partition *p, const forecast *f, double *weights);

/* Books what a team has cost beyond its forecast, as by trading halos. Returns what the last move does not explain. */
double partition_charge(partition *p, double seconds);

/* On a busy machine, a few launches on the host stall for many times their length, which no rate shows. The first books
 * what one took beyond its forecast, and the second gives the mean. That fades while launches run elsewhere. */
void partition_note_delay(partition *p, double seconds);
double partition_host_delay(const partition *p);

/* Books a read or write, with what it would take for the arrays on each device. */
void partition_book_transfer(partition *p, const double *seconds);
