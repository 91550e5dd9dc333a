/* A solver in a child process, spoken to in SMT-LIB. */
#ifndef HONE_PROVE_SOLVER_H
#define HONE_PROVE_SOLVER_H

#include "os/system.h"
#include "util/text.h"

typedef struct prove_solver {
    const char *command;
    os_child child;
} prove_solver;

typedef enum prove_answer {
    PROVE_UNSAT,
    PROVE_SAT,
    PROVE_UNKNOWN /* the solver gave up or ran out of time */
} prove_answer;

/* Failures spring the arena's trap. The owner must stop the solver even then. */
prove_answer prove_ask(prove_solver *solver, util_arena *arena, const char *question,
                       unsigned seconds);
/* After PROVE_SAT: the text of a term's value. */
const char *prove_get_value(prove_solver *solver, util_arena *arena, const char *term);
void prove_stop_solver(prove_solver *solver);

#endif
