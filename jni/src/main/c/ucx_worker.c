/*
 * The native half of io.rondo.transport.ucx.Ucp, part two: a worker and its operations. UCX's callbacks only append to
 * a batch of events, which Java reads in place.
 */
#include <stdlib.h>

#include "ucx_worker.h"

#define FIRST_CAPACITY 16384
#define CACHE_LINE 64
#define PREFETCH_BYTES 2048
#define TOKEN_TO_FOLLOW 0

static struct batch *resize(struct batch *batch, jlong capacity)
{
    struct batch header = batch == NULL ? (struct batch) {0, 0, 0} : *batch;
    batch = realloc(batch, sizeof *batch + capacity);
    if (batch != NULL) {
        *batch = (struct batch) {header.first, header.bytes, capacity};
    }
    return batch;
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

void on_done(void *request, ucs_status_t status, void *worker)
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

static inline unsigned progress(struct worker *worker)
{
    return ucx.ucp_worker_progress(worker->ucp) + (worker->aside == NULL ? 0 : ucx.ucp_worker_progress(worker->aside));
}

bool worker_has_news(struct transport *transport, UNUSED const struct endpoint *awaited)
{
    struct worker *worker = (struct worker *) transport;
    empty(worker, worker->shown);
    if (worker->filling->bytes == 0) {
        progress(worker);
    }
    return worker->filling->bytes > 0;
}

UCP(jlong, createWorker, jlong context)
{
    struct worker *worker = calloc(1, sizeof *worker);
    if (worker == NULL) {
        return UCS_ERR_NO_MEMORY;
    }
    worker->transport.has_news = worker_has_news;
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
 * The end of a send does not say that it has left: on a full TCP socket UCX keeps the rest of a message, reports success, and
 * writes it when it is next polled. Only a flush tells.
 */
bool worker_is_flushed(struct worker *worker)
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
    return worker_is_flushed(POINTER(worker));
}

UCP(jint, arm, jlong handle)
{
    struct worker *worker = POINTER(handle);
    ucs_status_t status = worker->filling->bytes > 0 ? UCS_ERR_BUSY : ucx.ucp_worker_arm(worker->ucp);
    return status == UCS_OK && worker->aside != NULL ? ucx.ucp_worker_arm(worker->aside) : status;
}

static void on_peer_lost(void *word, UNUSED ucp_ep_h ep, UNUSED ucs_status_t status)
{
    *(jint *) word = 1;
}

UCP(jlong, connect, jlong handle, jbyteArray address, jboolean aside, jlong lost_word)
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
    if (lost_word != 0) {
        params.field_mask |= UCP_EP_PARAM_FIELD_ERR_HANDLING_MODE | UCP_EP_PARAM_FIELD_ERR_HANDLER;
        params.err_mode = UCP_ERR_HANDLING_MODE_PEER;
        params.err_handler = (ucp_err_handler_t) {on_peer_lost, POINTER(lost_word)};
    }
    ucp_ep_h endpoint = NULL;
    status = ucx.ucp_ep_create(aside ? worker->aside : worker->ucp, &params, &endpoint);
    (*env)->ReleaseByteArrayElements(env, address, bytes, JNI_ABORT);
    return handle_or(status, endpoint);
}

UCP(jlong, disconnect, jlong worker, jlong endpoint, jboolean forced, jlong token)
{
    ucp_request_param_t params = reporting_to(worker, false);
    params.op_attr_mask |= UCP_OP_ATTR_FIELD_FLAGS;
    params.flags = forced ? UCP_EP_CLOSE_FLAG_FORCE : 0;
    return started(ucx.ucp_ep_close_nbx(POINTER(endpoint), &params), token);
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
