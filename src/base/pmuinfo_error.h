/* How every function of pmuinfo reports a failure. Part of the library's public interface. */
#ifndef PMUINFO_ERROR_H
#define PMUINFO_ERROR_H

enum pmuinfo_status {
	PMUINFO_OK = 0,
	PMUINFO_ERR_INVALID = 1,     /* a bad argument or option */
	PMUINFO_ERR_NOT_FOUND = 2,   /* no such event, file, process or model */
	PMUINFO_ERR_UNSUPPORTED = 3, /* known, but not possible on this machine */
	PMUINFO_ERR_DENIED = 4,	     /* needs more privilege */
	PMUINFO_ERR_RESOURCE = 5,    /* too few descriptors or counters */
	PMUINFO_ERR_NO_MEMORY = 6,
	PMUINFO_ERR_IO = 7,	/* a failed read, write or other system call */
	PMUINFO_ERR_FORMAT = 8, /* malformed input */
	PMUINFO_ERR_LIMIT = 9,	/* input past a documented limit */
	PMUINFO_ERR_STATE = 10, /* not allowed in the object's present state */
};

/* The caller's, and filled only when a call fails. It needs no setting up, and never grows. */
struct pmuinfo_error {
	enum pmuinfo_status status;
	int sys_errno;	   /* the system's cause, which message does not repeat; or 0 */
	char message[512]; /* what failed: one line, with no full stop */
	char hint[512];	   /* what to do about it; may be empty */
};

#endif
