/*
 * The native half of io.rondo.transport.ucx.Ucp, part two: a worker and its operations. UCX's callbacks only append to
 * a batch of events, which Java reads in place.
 */
#include <stdlib.h>

#include "frame.h"
#include "ucx.h"

#define FRAME_HANDLER_ID 0
#define FRAME_ALIGNMENT 8
#define FIRST_CAPACITY 16384
#define CACHE_LINE 64
#define PREFETCH_BYTES 2048
#define ARRIVAL (-1)
#define TOKEN_TO_FOLLOW 0

/* Of the trailer that Sequencer.java describes. */
#define BRIEF 1
#define TINY_FRAME_BYTES 24
#define BRIEF_REACH 64 /* how far a brief message's number may be ahead of the last tiny one's */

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

/* The frames to and from one peer. */
struct channel {
    struct endpoint endpoint;
    struct worker *worker;
    ucp_ep_h ep;
    jint rank;
    jint peer;
    bool keeps_its_ep;
    uint32_t sent;
    uint32_t last_tiny_sent;
    /* Sequencer.java reads and writes these three. */
    _Alignas(jlong) uint32_t expected;
    uint32_t last_tiny_received;
    jint has_early_messages;
};

static bool has_news(struct transport *transport, const struct endpoint *awaited);

static struct batch *resize(struct batch *batch, jlong capacity)
{
    struct batch header = batch == NULL ? (struct batch) {0, 0, 0} : *batch;
    batch = realloc(batch, sizeof *batch + capacity);
    if (batch != NULL) {
        *batch = (struct batch) {header.first, header.bytes, capacity};
    }
    return batch;
}

static inline jlong size_of(const struct event *event)
{
    return sizeof *event + (event->held == NULL ? (event->value + FRAME_ALIGNMENT - 1) & -FRAME_ALIGNMENT : 0);
}

static inline struct event *first_event(struct batch *batch)
{
    return (struct event *) (batch->events + batch->first);
}

#define FOR_EACH_EVENT(event, batch)                                                                  \
    for (struct event *event = first_event(batch); (char *) event < (batch)->events + (batch)->bytes; \
         event = (void *) ((char *) event + size_of(event)))

/* Returns the room after the event, or NULL if there is no memory. */
static inline void *append(struct worker *worker, struct event event)
{
    jlong end = worker->filling->bytes + size_of(&event);
    if (end > worker->filling->capacity) {
        struct batch *larger = resize(worker->filling, 2 * end);
        if (larger == NULL) {
            worker->failure = UCS_ERR_NO_MEMORY;
            return NULL;
        }
        worker->filling = larger;
    }
    struct event *place = (void *) (worker->filling->events + worker->filling->bytes);
    *place = event;
    worker->filling->bytes = end;
    return place + 1;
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

static inline void empty(struct worker *worker, struct batch *batch)
{
    while (batch->bytes > 0) {
        drop_first(worker, batch);
    }
}

/* Another core or an adapter has written the message. Its lines travel while Java finds the receive. */
static inline void prefetch(const char *message, size_t length)
{
    __builtin_prefetch(message + length - 1);
    for (size_t at = 0; at < length && at < PREFETCH_BYTES; at += CACHE_LINE) {
        __builtin_prefetch(message + at);
    }
}

/* What UCX cannot lend is copied into the batch, which is quicker than having UCX find a buffer and copy it there. */
static ucs_status_t on_frame(void *worker, UNUSED const void *header, UNUSED size_t header_length, void *data,
                             size_t length, const ucp_am_recv_param_t *param)
{
    if (param->recv_attr & UCP_AM_RECV_ATTR_FLAG_DATA) {
        prefetch(data, length);
        append(worker, (struct event) {ARRIVAL, length, data});
        return UCS_INPROGRESS;
    }
    /* A rendezvous brings no data, and no rank sends one: Java refuses it as an empty message. */
    size_t present = param->recv_attr & UCP_AM_RECV_ATTR_FLAG_RNDV ? 0 : length;
    void *room = append(worker, (struct event) {ARRIVAL, present, NULL});
    if (room != NULL) {
        memcpy(room, data, present);
    }
    return UCS_OK;
}

static void on_done(void *request, ucs_status_t status, void *worker)
{
    ((struct worker *) worker)->dirty = true; /* The end of a transfer may have been acknowledged. */
    append(worker, (struct event) {TOKEN_TO_FOLLOW, status, request});
}

/* UCX may call back before it has returned the request, so tokens are read only when Java is about to see them. */
static void add_tokens(struct batch *batch)
{
    FOR_EACH_EVENT(event, batch) {
        if (event->token != ARRIVAL) {
            event->token = ((struct request *) event->held)->token;
        }
    }
}

static void on_received(void *request, ucs_status_t status, UNUSED const ucp_tag_recv_info_t *info, void *worker)
{
    on_done(request, status, worker);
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

static ucp_worker_params_t worker_params(void)
{
    return (ucp_worker_params_t) {
        .field_mask =
            UCP_WORKER_PARAM_FIELD_THREAD_MODE | UCP_WORKER_PARAM_FIELD_AM_ALIGNMENT | UCP_WORKER_PARAM_FIELD_FLAGS,
        .thread_mode = UCS_THREAD_MODE_SERIALIZED,
        .am_alignment = FRAME_ALIGNMENT,
        .flags = UCP_WORKER_FLAG_IGNORE_REQUEST_LEAK, /* a program may end with a message that nobody received */
    };
}

static ucs_status_t start_aside(struct worker *worker)
{
    ucp_worker_params_t params = worker_params();
    params.field_mask |= UCP_WORKER_PARAM_FIELD_EVENT_FD;
    ucs_status_t status = ucx.ucp_worker_get_efd(worker->ucp, &params.event_fd);
    return status == UCS_OK ? ucx.ucp_worker_create(worker->context, &params, &worker->aside) : status;
}

static ucs_status_t start_worker(struct worker *worker, ucp_context_h context)
{
    worker->context = context;
    ucp_worker_params_t params = worker_params();
    ucp_am_handler_param_t handler = {
        .field_mask = UCP_AM_HANDLER_PARAM_FIELD_ID | UCP_AM_HANDLER_PARAM_FIELD_FLAGS | UCP_AM_HANDLER_PARAM_FIELD_CB
            | UCP_AM_HANDLER_PARAM_FIELD_ARG,
        .id = FRAME_HANDLER_ID,
        .flags = UCP_AM_FLAG_WHOLE_MSG,
        .cb = on_frame,
        .arg = worker,
    };
    ucs_status_t status = ucx.ucp_worker_create(context, &params, &worker->ucp);
    return status == UCS_OK ? ucx.ucp_worker_set_am_recv_handler(worker->ucp, &handler) : status;
}

static void free_worker(struct worker *worker)
{
    if (worker->ucp != NULL) {
        empty(worker, worker->shown);
        empty(worker, worker->filling);
        if (worker->aside != NULL) {
            ucx.ucp_worker_destroy(worker->aside);
        }
        ucx.ucp_worker_destroy(worker->ucp);
    }
    free(worker->shown);
    free(worker->filling);
    free(worker);
}

UCP(jlong, createWorker, jlong context)
{
    struct worker *worker = calloc(1, sizeof *worker);
    if (worker == NULL) {
        return UCS_ERR_NO_MEMORY;
    }
    worker->transport.has_news = has_news;
    worker->filling = resize(NULL, FIRST_CAPACITY);
    worker->shown = resize(NULL, FIRST_CAPACITY);
    ucs_status_t status = worker->filling && worker->shown ? start_worker(worker, POINTER(context)) : UCS_ERR_NO_MEMORY;
    if (status != UCS_OK) {
        free_worker(worker);
        return status;
    }
    return ADDRESS(worker);
}

UCP(void, destroyWorker, jlong worker)
{
    free_worker(POINTER(worker));
}

static inline ucp_worker_h ucp_of(jlong worker)
{
    return ((struct worker *) POINTER(worker))->ucp;
}

UCP(jbyteArray, address, jlong worker)
{
    ucp_address_t *address;
    size_t length;
    if (ucx.ucp_worker_get_address(ucp_of(worker), &address, &length) != UCS_OK) {
        return NULL;
    }
    jbyteArray copy = (*env)->NewByteArray(env, length);
    if (copy != NULL) {
        (*env)->SetByteArrayRegion(env, copy, 0, length, (const jbyte *) address);
    }
    ucx.ucp_worker_release_address(ucp_of(worker), address);
    return copy;
}

UCP(jint, eventDescriptor, jlong worker)
{
    int fd;
    ucs_status_t status = ucx.ucp_worker_get_efd(ucp_of(worker), &fd);
    return status == UCS_OK ? fd : status;
}

static inline unsigned progress(struct worker *worker)
{
    return ucx.ucp_worker_progress(worker->ucp) + (worker->aside == NULL ? 0 : ucx.ucp_worker_progress(worker->aside));
}

UCP(jlong, poll, jlong handle)
{
    struct worker *worker = POINTER(handle);
    empty(worker, worker->shown);
    if (progress(worker) == 0 && worker->filling->bytes == 0 && worker->failure == UCS_OK) {
        return 0;
    }
    struct batch *filled = worker->filling;
    worker->filling = worker->shown;
    worker->shown = filled;
    add_tokens(filled);
    return worker->failure != UCS_OK ? worker->failure : ADDRESS(filled);
}

static void on_flushed(void *request, UNUSED ucs_status_t status, void *worker)
{
    ((struct worker *) worker)->flushes--;
    ucx.ucp_request_free(request);
}

/*
 * The end of a send does not say that it has left: on a full socket UCX keeps the rest of a message, reports success, and
 * writes it when it is next polled. Only a flush tells.
 */
static bool is_flushed(struct worker *worker)
{
    if (worker->dirty && worker->flushes == 0 && !worker->spare_in_use) {
        ucp_request_param_t params = reporting_to(ADDRESS(worker), false);
        params.cb.send = on_flushed;
        worker->dirty = false;
        worker->flushes += UCS_PTR_IS_PTR(ucx.ucp_worker_flush_nbx(worker->ucp, &params));
        worker->flushes += worker->aside != NULL && UCS_PTR_IS_PTR(ucx.ucp_worker_flush_nbx(worker->aside, &params));
    }
    return worker->flushes == 0 && !worker->spare_in_use;
}

UCP(jboolean, isFlushed, jlong worker)
{
    return is_flushed(POINTER(worker));
}

UCP(jint, arm, jlong handle)
{
    struct worker *worker = POINTER(handle);
    ucs_status_t status = worker->filling->bytes > 0 ? UCS_ERR_BUSY : ucx.ucp_worker_arm(worker->ucp);
    return status == UCS_OK && worker->aside != NULL ? ucx.ucp_worker_arm(worker->aside) : status;
}

UCP(jlong, connect, jlong handle, jbyteArray address, jboolean aside)
{
    struct worker *worker = POINTER(handle);
    ucs_status_t status = aside && worker->aside == NULL ? start_aside(worker) : UCS_OK;
    if (status != UCS_OK) {
        return status;
    }
    jbyte *bytes = (*env)->GetByteArrayElements(env, address, NULL);
    if (bytes == NULL) {
        return UCS_ERR_NO_MEMORY;
    }
    ucp_ep_params_t params = {.field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS, .address = (ucp_address_t *) bytes};
    ucp_ep_h endpoint = NULL;
    status = ucx.ucp_ep_create(aside ? worker->aside : worker->ucp, &params, &endpoint);
    (*env)->ReleaseByteArrayElements(env, address, bytes, JNI_ABORT);
    return handle_or(status, endpoint);
}

UCP(jlong, disconnect, jlong worker, jlong endpoint, jlong token)
{
    ucp_request_param_t params = reporting_to(worker, false);
    return started(ucx.ucp_ep_close_nbx(POINTER(endpoint), &params), token);
}

static inline jlong trailer_of(jint sender, uint32_t number)
{
    return (jlong) ((uint64_t) (sender << 9 | (number & 0xff) << 1) << 32 | number);
}

/* Appends the trailer to a frame, and sends it. */
static inline ucs_status_ptr_t post_frame(struct channel *channel, void *frame, jint bytes, ucp_mem_h registration,
                                          ucp_send_nbx_callback_t callback)
{
    bool tiny = bytes <= TINY_FRAME_BYTES && channel->keeps_its_ep;
    bool brief = tiny && channel->sent - channel->last_tiny_sent < BRIEF_REACH;
    channel->last_tiny_sent = tiny ? channel->sent : channel->last_tiny_sent;
    jlong trailer = trailer_of(channel->rank, channel->sent++);
    trailer = brief ? trailer >> 32 | BRIEF : trailer;
    memcpy((char *) frame + bytes, &trailer, sizeof trailer);

    ucp_request_param_t params = reporting_to(ADDRESS(channel->worker), true);
    params.op_attr_mask |= UCP_OP_ATTR_FIELD_FLAGS | UCP_OP_ATTR_FIELD_MEMH;
    params.flags = UCP_AM_SEND_FLAG_EAGER;
    params.memh = registration;
    params.cb.send = callback;
    channel->worker->dirty = true;
    size_t length = bytes + (brief ? sizeof(jint) : sizeof(jlong));
    return ucx.ucp_am_send_nbx(channel->ep, FRAME_HANDLER_ID, NULL, 0, frame, length, &params);
}

UCP(jlong, sendFrame, jlong channel, jlong address, jint bytes, jlong registration, jlong token)
{
    return started(post_frame(POINTER(channel), POINTER(address), bytes, POINTER(registration), on_done), token);
}

UCP(jlong, fillAndSendFrame, jlong channel, jlong address, jlong head, jlong word, jarray array, jlong offset, jint bytes,
    jlong registration, jlong token)
{
    fill_frame(env, POINTER(address), head, word, (struct user_data) {array, offset, ANY_ARRAY}, bytes);
    bytes += sizeof(struct frame);
    return started(post_frame(POINTER(channel), POINTER(address), bytes, POINTER(registration), on_done), token);
}

static void on_spare_sent(void *request, ucs_status_t status, void *data)
{
    struct worker *worker = data;
    worker->spare_in_use = false;
    worker->failure = status != UCS_OK ? status : worker->failure;
    ucx.ucp_request_free(request);
}

static enum sent send_frame(JNIEnv *env, struct endpoint *to, jlong head, jlong word, struct user_data from, jint bytes)
{
    struct channel *channel = (struct channel *) to;
    struct worker *worker = channel->worker;
    if (worker->spare_in_use) {
        return NOT_SENT;
    }
    fill_frame(env, worker->spare, head, word, from, bytes);
    ucs_status_ptr_t result =
        post_frame(channel, worker->spare, sizeof(struct frame) + bytes, worker->spare_registration, on_spare_sent);
    worker->spare_in_use = UCS_PTR_IS_PTR(result);
    worker->failure = UCS_PTR_IS_ERR(result) ? UCS_PTR_STATUS(result) : worker->failure;
    return worker->failure == UCS_OK && is_flushed(worker) ? SENT : SENT_AND_NEEDS_POLL;
}

static bool has_news(struct transport *transport, UNUSED const struct endpoint *awaited)
{
    struct worker *worker = (struct worker *) transport;
    empty(worker, worker->shown);
    if (worker->filling->bytes == 0) {
        progress(worker);
    }
    return worker->filling->bytes > 0;
}

/* Only the first event will do, and only if its trailer is that of this peer's next message. */
static const struct frame *peek_frame(struct endpoint *from, jlong *bytes)
{
    struct channel *channel = (struct channel *) from;
    *bytes = has_news(&channel->worker->transport, NULL) ? -1 : 0;
    struct event *event = first_event(channel->worker->filling);
    if (*bytes == 0 || event->token != ARRIVAL || event->value < (jlong) sizeof(struct frame) || channel->has_early_messages) {
        return NULL;
    }
    const char *message = event->held != NULL ? event->held : (void *) (event + 1);
    jlong expected = trailer_of(channel->peer, channel->expected);
    jlong found;
    memcpy(&found, message + event->value - sizeof found, sizeof found);
    if (found != expected && found >> 32 != (expected >> 32 | BRIEF)) {
        return NULL;
    }
    *bytes = event->value - (found == expected ? sizeof(jlong) : sizeof(jint));
    return (const struct frame *) message;
}

static void consume_frame(struct endpoint *from, jlong bytes)
{
    struct channel *channel = (struct channel *) from;
    channel->last_tiny_received = bytes <= TINY_FRAME_BYTES ? channel->expected : channel->last_tiny_received;
    channel->expected++;
    drop_first(channel->worker, channel->worker->filling);
}

UCP(jint, channelBytes)
{
    return sizeof(struct channel);
}

UCP(jint, openChannel, jlong address, jlong worker, jint rank, jint peer, jboolean keeps_its_ep)
{
    *(struct channel *) POINTER(address) = (struct channel) {
        .endpoint = {send_frame, peek_frame, consume_frame},
        .worker = POINTER(worker),
        .rank = rank,
        .peer = peer,
        .keeps_its_ep = keeps_its_ep,
        .last_tiny_sent = -BRIEF_REACH,
    };
    return offsetof(struct channel, expected);
}

UCP(void, sendFramesOn, jlong channel, jlong ep)
{
    ((struct channel *) POINTER(channel))->ep = POINTER(ep);
}

UCP(void, lendBuffer, jlong handle, jlong address, jlong registration)
{
    struct worker *worker = POINTER(handle);
    worker->spare = POINTER(address);
    worker->spare_registration = POINTER(registration);
}

/* Without a registration UCX makes one, for this message alone. */
static inline ucp_request_param_t for_transfer(jlong worker, bool host_memory, jlong registration)
{
    ucp_request_param_t params = reporting_to(worker, host_memory);
    params.op_attr_mask |= registration != 0 ? UCP_OP_ATTR_FIELD_MEMH : 0;
    params.memh = POINTER(registration);
    return params;
}

UCP(jlong, sendTagged, jlong worker, jlong endpoint, jlong tag, jlong address, jlong bytes, jboolean host_memory,
    jlong registration, jlong token)
{
    ucp_request_param_t params = for_transfer(worker, host_memory, registration);
    ((struct worker *) POINTER(worker))->dirty = true;
    return started(ucx.ucp_tag_send_nbx(POINTER(endpoint), POINTER(address), bytes, tag, &params), token);
}

UCP(jlong, receiveTagged, jlong worker, jlong tag, jlong address, jlong bytes, jboolean host_memory, jlong registration,
    jlong token)
{
    ucp_request_param_t params = for_transfer(worker, host_memory, registration);
    params.cb.recv = on_received;
    return started(ucx.ucp_tag_recv_nbx(ucp_of(worker), POINTER(address), bytes, tag, ~(ucp_tag_t) 0, &params), token);
}

UCP(void, cancel, jlong worker, jlong request)
{
    ucx.ucp_request_cancel(ucp_of(worker), POINTER(request));
}
