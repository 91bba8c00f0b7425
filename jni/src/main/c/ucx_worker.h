/* What ucx_worker.c shares with ucx_frames.c. */
#ifndef RONDO_UCX_WORKER_H
#define RONDO_UCX_WORKER_H

#include "frame.h"
#include "ucx.h"

#define FRAME_HANDLER_ID 0
#define FRAME_ALIGNMENT 8
#define ARRIVAL (-1)

/* UcxTransport.java reads these two layouts. */
struct event {
    jlong token; /* ARRIVAL, or what Java passed when it started the request */
    jlong value; /* the length of the message, or the status of the request */
    void *held;  /* the message or the request, ours until the next poll; NULL if the message follows the event */
};

struct batch {
    jlong first; /* the offset of the first event that nobody has taken */
    jlong bytes;
    jlong capacity;
    char events[];
};

struct worker {
    struct transport transport;
    ucp_context_h context;
    ucp_worker_h ucp;
    ucp_worker_h aside;    /* NULL, or a second one that only sends, and shares the event descriptor of the first */
    struct batch *filling; /* may move as it grows, so Java never sees it */
    struct batch *shown;
    ucs_status_t failure; /* for the next poll to report */
    bool dirty;           /* whether UCX was given anything since the last flush began */
    jint flushes;
    /* The send buffer of the immediate path. */
    struct frame *spare;
    ucp_mem_h spare_registration;
    bool spare_in_use;
};

bool worker_has_news(struct transport *transport, const struct endpoint *awaited);
bool worker_is_flushed(struct worker *worker);
void on_done(void *request, ucs_status_t status, void *worker);

static inline jlong size_of(const struct event *event)
{
    return sizeof *event + (event->held == NULL ? (event->value + FRAME_ALIGNMENT - 1) & -FRAME_ALIGNMENT : 0);
}

static inline struct event *first_event(struct batch *batch)
{
    return (struct event *) (batch->events + batch->first);
}

/* Gives back to UCX what the first event holds. */
static inline void drop_first(struct worker *worker, struct batch *batch)
{
    struct event *event = first_event(batch);
    if (event->token != ARRIVAL) {
        ucx.ucp_request_free(event->held);
    } else if (event->held != NULL) {
        ucx.ucp_am_data_release(worker->ucp, event->held);
    }
    batch->first += size_of(event);
    if (batch->first == batch->bytes) {
        batch->first = batch->bytes = 0;
    }
}

/* The parameters of an operation. Saying that memory is the host's spares UCX from asking the CUDA driver. */
static inline ucp_request_param_t reporting_to(jlong worker, bool host_memory)
{
    return (ucp_request_param_t) {
        .op_attr_mask = UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA
            | (host_memory ? UCP_OP_ATTR_FIELD_MEMORY_TYPE : 0),
        .cb.send = on_done,
        .user_data = POINTER(worker),
        .memory_type = UCS_MEMORY_TYPE_HOST,
    };
}

/* UCX answers NULL, a negative status or a request, and calls back only for a request. */
static inline jlong started(ucs_status_ptr_t result, jlong token)
{
    if (UCS_PTR_IS_PTR(result)) {
        ((struct request *) result)->token = token;
    }
    return ADDRESS(result);
}

#endif
