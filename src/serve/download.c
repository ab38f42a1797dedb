#include "serve/download.h"

#include <errno.h>

#include "base/number.h"
#include "base/text.h"
#include "serve/curl_calls.h"

#define HTTP_OK 200
#define HTTP_NOT_MODIFIED 304
#define HTTP_NOT_FOUND 404
#define HTTP_TOO_MANY_REQUESTS 429
#define IF_NONE_MATCH "If-None-Match: "
#define IF_MODIFIED_SINCE "If-Modified-Since: "

struct transfer {
	const struct download *request;
	struct download_result *result;
	CURL *curl;
	uint64_t received_bytes;
	int write_errno;
	char cause[CURL_ERROR_SIZE];
};

static void keep_validator(struct download_result *result, const char *header, char *value)
{
	value = text_trim(value);
	if (*value && text_is_plain_ascii(value) &&
	    strlen(header) + strlen(value) < sizeof(result->validator))
		stpcpy(stpcpy(result->validator, header), value);
}

static size_t take_header(char *data, size_t size, size_t count, void *context)
{
	struct download_result *result = context;
	char line[2 * sizeof(result->validator)], *value = line;

	snprintf(line, sizeof(line), "%.*s", (int)(size * count), data);
	strsep(&value, ":");
	/* Each redirect brings another set of headers. */
	if (text_after(line, "HTTP/"))
		result->validator[0] = '\0';
	else if (value && text_equal_nocase(line, "ETag"))
		keep_validator(result, IF_NONE_MATCH, value);
	else if (value && text_equal_nocase(line, "Last-Modified") && !result->validator[0])
		keep_validator(result, IF_MODIFIED_SINCE, value);
	return size * count;
}

static long http_status_of(const struct transfer *transfer)
{
	long http_status = 0;

	curl_calls.curl_easy_getinfo(transfer->curl, CURLINFO_RESPONSE_CODE, &http_status);
	return http_status;
}

/* Some servers pass over the condition, but still name what they send. */
static bool is_unchanged(const struct transfer *transfer)
{
	const char *before = transfer->request->validator;
	long http_status = http_status_of(transfer);

	return !text_is_empty(before) &&
	       (http_status == HTTP_NOT_MODIFIED ||
		(http_status == HTTP_OK && text_equal(before, transfer->result->validator)));
}

static size_t take_body(char *data, size_t size, size_t count, void *context)
{
	struct transfer *transfer = context;
	const struct download *request = transfer->request;
	uint64_t before = transfer->received_bytes;

	if (http_status_of(transfer) != HTTP_OK || is_unchanged(transfer))
		return 0;
	transfer->received_bytes += size * count;
	if (transfer->received_bytes > request->max_bytes)
		return 0;
	if (!before || before / (256 * KIB) != transfer->received_bytes / (256 * KIB))
		notice_emit(request->notifier, NOTICE_PROGRESS, "%s of %s",
			    number_size((double)transfer->received_bytes).text, request->url);
	if (fwrite(data, size, count, request->file) == count && !fflush(request->file))
		return size * count;
	transfer->write_errno = errno;
	return 0;
}

static CURLcode perform(struct transfer *transfer, struct curl_slist *headers)
{
	const struct download *request = transfer->request;
	const char *authorities = text_or_null(secure_getenv("SSL_CERT_FILE"));
	__typeof__(curl_easy_setopt) *set = curl_calls.curl_easy_setopt;
	CURL *curl = transfer->curl;
	CURLcode code;

	set(curl, CURLOPT_ERRORBUFFER, transfer->cause);
	set(curl, CURLOPT_HTTPHEADER, headers);
	set(curl, CURLOPT_USERAGENT, PACKAGE_NAME "/" PACKAGE_VERSION);
	set(curl, CURLOPT_NOBODY, (long)!request->file);
	set(curl, CURLOPT_FOLLOWLOCATION, 1L);
	set(curl, CURLOPT_MAXREDIRS, DOWNLOAD_MAX_REDIRECTS);
	set(curl, CURLOPT_CONNECTTIMEOUT, DOWNLOAD_CONNECT_TIMEOUT_S);
	set(curl, CURLOPT_LOW_SPEED_LIMIT, (long)KIB);
	set(curl, CURLOPT_LOW_SPEED_TIME, DOWNLOAD_STALL_TIMEOUT_S);
	set(curl, CURLOPT_TIMEOUT, DOWNLOAD_TIMEOUT_S);
	set(curl, CURLOPT_MAXFILESIZE_LARGE, (curl_off_t)request->max_bytes);
	set(curl, CURLOPT_HEADERFUNCTION, take_header);
	set(curl, CURLOPT_HEADERDATA, transfer->result);
	set(curl, CURLOPT_WRITEFUNCTION, take_body);
	set(curl, CURLOPT_WRITEDATA, transfer);
	/* This holds for redirects too. */
	code = set(curl, CURLOPT_PROTOCOLS, (long)CURLPROTO_HTTPS);
	if (!code && authorities)
		code = set(curl, CURLOPT_CAINFO, authorities);
	if (!code)
		code = set(curl, CURLOPT_URL, request->url);
	return code ?: curl_calls.curl_easy_perform(curl);
}

static enum pmuinfo_status refused(const struct transfer *transfer, long http_status,
				   struct pmuinfo_error *err)
{
	enum pmuinfo_status status =
		http_status == HTTP_NOT_FOUND ? PMUINFO_ERR_NOT_FOUND : PMUINFO_ERR_IO;
	curl_off_t wait_s = 0;

	error_fill(err, status, 0, "cannot fetch %s: the server answered %ld",
		   transfer->request->url, http_status);
#if CURL_AT_LEAST_VERSION(7, 66, 0)
	curl_calls.curl_easy_getinfo(transfer->curl, CURLINFO_RETRY_AFTER, &wait_s);
#endif
	if (wait_s > 0)
		error_hint(err, "try again in %lld s", (long long)wait_s);
	else if (http_status == HTTP_TOO_MANY_REQUESTS)
		error_hint(err, "it has had too many requests; try again later");
	return status;
}

static enum pmuinfo_status judge(const struct transfer *transfer, CURLcode code,
				 struct pmuinfo_error *err)
{
	const struct download *request = transfer->request;
	long http_status = http_status_of(transfer);
	bool is_answered = !code || code == CURLE_WRITE_ERROR;

	transfer->result->is_unchanged = is_answered && is_unchanged(transfer);
	if (transfer->result->is_unchanged)
		return PMUINFO_OK;
	if (transfer->write_errno)
		return error_system(err, transfer->write_errno, "cannot store %s", request->url);
	if (code == CURLE_FILESIZE_EXCEEDED || transfer->received_bytes > request->max_bytes)
		return error_set(err, PMUINFO_ERR_LIMIT, 0, "%s is larger than %s", request->url,
				 number_size((double)request->max_bytes).text);
	if (is_answered && http_status != HTTP_OK)
		return refused(transfer, http_status, err);
	if (code == CURLE_UNSUPPORTED_PROTOCOL)
		return error_set(err, PMUINFO_ERR_IO, 0,
				 "cannot fetch %s: it leads away from HTTPS", request->url);
	if (code)
		return error_set(err, PMUINFO_ERR_IO, 0, "cannot fetch %s: %s", request->url,
				 text_or_null(transfer->cause)
					 ?: curl_calls.curl_easy_strerror(code));
	return PMUINFO_OK;
}

enum pmuinfo_status download(const struct download *request, struct download_result *out,
			     struct pmuinfo_error *err)
{
	struct transfer transfer = { request, out };
	const char *validator = text_or_empty(request->validator);
	enum pmuinfo_status status = curl_calls_load(err);
	struct curl_slist *headers = NULL;

	*out = (struct download_result){ 0 };
	transfer.curl = status ? NULL : curl_calls.curl_easy_init();
	if (!transfer.curl)
		return status ?: error_no_memory(err);
	if (text_after(validator, "If-") && text_is_plain_ascii(validator))
		headers = curl_calls.curl_slist_append(NULL, validator);
	notice_emit(request->notifier, NOTICE_PROGRESS, "asking for %s", request->url);
	status = judge(&transfer, perform(&transfer, headers), err);
	notice_end_progress(request->notifier);
	curl_calls.curl_easy_cleanup(transfer.curl);
	curl_calls.curl_slist_free_all(headers);
	return status;
}
