/* Written by `yoke gen`. For each kernel K, with `range` a number of items or a yoke_launch:
 *     K_run(devices, range, ...)      runs it and waits
 *     K_start(devices, range, ...)    starts it, and gives its event
 *     K_launch(range, ...)            describes it for a sequence, a stage or a pool, with K_program(devices)
 */
#pragma once

#include <yoke_typed.h>

#ifdef __cplusplus
extern "C" const yoke_embedded yoke_embedded_k_k;
#else
extern const yoke_embedded yoke_embedded_k_k;
#endif

/* k takes:
 *     a: a number
 *     n: an integer
 *     x: yoke_span() of float
 *     y: yoke_span() of struct pair, not const
 *     p: one struct pair
 */
#define k_launch(yoke_range, yoke_1_a, yoke_2_n, yoke_3_x, yoke_4_y, yoke_5_p) \
    (YOKE_MUST_(YOKE_IS_NUMBER_(yoke_1_a), "k: a takes a number"), \
     YOKE_MUST_(YOKE_IS_WHOLE_(yoke_2_n), "k: n takes an integer"), \
     YOKE_MUST_(YOKE_HOLDS_(yoke_3_x, 10, 10), "k: x takes yoke_span() of float"), \
     YOKE_MUST_(YOKE_IS_(YOKE_ELEMENT_(yoke_4_y), struct pair) && YOKE_IS_WRITABLE_(yoke_4_y), "k: y takes yoke_span() of struct pair, not const"), \
     YOKE_MUST_(YOKE_IS_(yoke_5_p, struct pair), "k: p takes one struct pair"), \
     YOKE_CALL_(yoke_range, "k", yoke_arg_int(0), YOKE_NUMBER_(yoke_1_a), YOKE_NUMBER_(yoke_2_n), (yoke_3_x).arg, (yoke_4_y).arg, YOKE_COPY_(yoke_5_p)))
#define k_program(devices) yoke_embedded_program(devices, &yoke_embedded_k_k)
#define k_run(yoke_devices, yoke_range, yoke_1_a, yoke_2_n, yoke_3_x, yoke_4_y, yoke_5_p) yoke_run(k_program(yoke_devices), k_launch(yoke_range, yoke_1_a, yoke_2_n, yoke_3_x, yoke_4_y, yoke_5_p))
#define k_start(yoke_devices, yoke_range, yoke_1_a, yoke_2_n, yoke_3_x, yoke_4_y, yoke_5_p) yoke_start(k_program(yoke_devices), k_launch(yoke_range, yoke_1_a, yoke_2_n, yoke_3_x, yoke_4_y, yoke_5_p))
