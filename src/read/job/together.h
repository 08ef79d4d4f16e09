/* Judges whether recordings that do not state a job are the ranks of one. */
#ifndef HOTLOOP_SRC_READ_JOB_TOGETHER_H
#define HOTLOOP_SRC_READ_JOB_TOGETHER_H

#include "hotloop/model/profile.h"

/* The time in which all recordings of one host ran, on its own clock. */
struct job_overlap {
    double from, to;
};

/* All zeros is "none seen yet". */
struct job_evidence {
    HL_VEC(struct job_overlap) overlaps;
    struct hl_map hosts; /* to their overlaps */
    struct hl_map threads;
    hl_name program;
    bool uses_mpi;
};

/* Returns why the recording cannot belong with those before it, or NULL. */
const char *hl_job_weigh(struct job_evidence *evidence, const struct hl_profile *recording);

void hl_job_evidence_free(struct job_evidence *evidence);

#endif
