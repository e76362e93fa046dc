/* Notes a JVM's true live set now and then, without collecting: -agentpath:liveset.so=FOLDER.
 *
 * It stops the JVM and adds up the objects that can be reached, so the heap and its counters stay as they were and
 * give hmtop no evidence that it would not have had. Each pause spans a whole second of the clock, which is when the
 * scorecard samples. FOLDER/PID.jsonl gets a line for each: {"t", "until", "live"}.
 *
 * JVMTI reports references, not objects, and a tag on every object would take more memory than the heap. But each
 * object reports the reference to its class exactly once, so instances are counted there. */
#include <jvmti.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define MARGIN 0.2         /* seconds of pause on either side of the whole second */
#define MIN_GAP 3.0        /* seconds between pauses, at least */
#define PAUSED_SHARE 0.1   /* of the JVM's time, at most */
#define MAX_WALK 1.5       /* CPU seconds. A walk that takes longer is abandoned, and is the last */
#define LARGE_ARRAY 256    /* bytes. Object arrays from this size are tagged, and smaller ones averaged */
#define SEEN (-1)

enum shape { INSTANCE, WEAK_REFERENCE, OBJECT_ARRAY, PRIMITIVE_ARRAY };

struct class {
    enum shape shape;
    jlong objects;        /* of which the size is taken from the references below */
    jlong references, referenced_bytes;
};

struct walk {
    struct class *classes; /* a class's tag is its index. Entry 0 is for classes loaded meanwhile */
    jlong bytes, steps, seen_tag;
    double began, until, cpu_began;
    int abandoned;
};

static char path[PATH_MAX];

static double now(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}

static void sleep_until(double t) {
    for (double left; (left = t - now(CLOCK_REALTIME)) > 0;) usleep(left * 1e6);
}

static int out_of_time(struct walk *walk) {
    if (!walk->began) {
        walk->began = now(CLOCK_REALTIME);
        sleep_until((long)(walk->began + 0.5) + MARGIN);
        walk->cpu_began = now(CLOCK_THREAD_CPUTIME_ID);
    }
    walk->until = now(CLOCK_REALTIME);
    return walk->abandoned = now(CLOCK_THREAD_CPUTIME_ID) - walk->cpu_began > MAX_WALK;
}

static jint JNICALL on_reference(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info, jlong class_tag,
                                 jlong referrer_class_tag, jlong size, jlong *tag, jlong *referrer_tag, jint length,
                                 void *data) {
    struct walk *walk = data;
    struct class *class = &walk->classes[class_tag], *referrer = &walk->classes[referrer_class_tag];
    if (walk->steps++ % 8192 == 0 && out_of_time(walk)) return JVMTI_VISIT_ABORT;
    if (kind == JVMTI_HEAP_REFERENCE_CLASS) referrer->objects++;
    if (kind == JVMTI_HEAP_REFERENCE_FIELD && referrer->shape == WEAK_REFERENCE && info->field.index == 0) return 0;
    if (class->shape == OBJECT_ARRAY && (size >= LARGE_ARRAY || length == 0)) { /* empty ones are widely shared */
        if (*tag != walk->seen_tag) {
            *tag = walk->seen_tag;
            walk->bytes += size;
            class->objects--;
        }
    } else {
        class->references++;
        class->referenced_bytes += size;
    }
    return JVMTI_VISIT_OBJECTS;
}

static jint JNICALL on_primitive_array(jlong class_tag, jlong size, jlong *tag, jint length, jvmtiPrimitiveType type,
                                       const void *elements, void *data) {
    ((struct walk *)data)->bytes += size;
    return 0;
}

static enum shape shape_of(jvmtiEnv *jvmti, JNIEnv *jni, jclass class, jclass reference, jclass soft) {
    char *name;
    (*jvmti)->GetClassSignature(jvmti, class, &name, NULL);
    enum shape shape = name[0] != '[' ? INSTANCE : strlen(name) == 2 ? PRIMITIVE_ARRAY : OBJECT_ARRAY;
    (*jvmti)->Deallocate(jvmti, (unsigned char *)name);
    /* An ordinary collection keeps what is softly reachable. */
    int weak = (*jni)->IsAssignableFrom(jni, class, reference) && !(*jni)->IsAssignableFrom(jni, class, soft);
    return weak ? WEAK_REFERENCE : shape;
}

/* Returns how many entries `walk->classes` has. */
static jint tag_classes(jvmtiEnv *jvmti, JNIEnv *jni, struct walk *walk) {
    jclass reference = (*jni)->FindClass(jni, "java/lang/ref/Reference");
    jclass soft = (*jni)->FindClass(jni, "java/lang/ref/SoftReference");
    static jint known = 1;
    static struct class *classes;
    jclass *loaded;
    jint count;
    if (!reference || !soft || (*jvmti)->GetLoadedClasses(jvmti, &count, &loaded)) return 0;
    classes = realloc(classes, (known + count) * sizeof *classes);
    classes[0].shape = INSTANCE;
    for (jint i = 0; i < count; i++) {
        jlong tag;
        if ((*jvmti)->GetTag(jvmti, loaded[i], &tag) || tag) continue;
        classes[known].shape = shape_of(jvmti, jni, loaded[i], reference, soft);
        (*jvmti)->SetTag(jvmti, loaded[i], known++);
    }
    (*jvmti)->Deallocate(jvmti, (unsigned char *)loaded);
    for (jint i = 0; i < known; i++) classes[i] = (struct class){.shape = classes[i].shape};
    walk->classes = classes;
    return known;
}

static void note(struct walk *walk, jint classes) {
    for (struct class *class = walk->classes; class < walk->classes + classes; class++)
        if (class->shape != PRIMITIVE_ARRAY && class->references)
            walk->bytes += (double)class->objects * class->referenced_bytes / class->references;
    FILE *file = fopen(path, "a");
    if (!file) return;
    fprintf(file, "{\"t\":%lld.%03lld,\"until\":%lld.%03lld,\"live\":%lld}\n", (long long)walk->began,
            (long long)(walk->began * 1000) % 1000, (long long)walk->until, (long long)(walk->until * 1000) % 1000,
            (long long)walk->bytes);
    fclose(file);
}

static void JNICALL run(jvmtiEnv *jvmti, JNIEnv *jni, void *unused) {
    jvmtiHeapCallbacks callbacks = {.heap_reference_callback = on_reference,
                                    .array_primitive_value_callback = on_primitive_array};
    double due = now(CLOCK_REALTIME) + MIN_GAP;
    for (jlong seen_tag = SEEN;; seen_tag--) {
        struct walk walk = {.seen_tag = seen_tag};
        sleep_until(due);
        if ((*jni)->PushLocalFrame(jni, 16)) return;
        jint classes = tag_classes(jvmti, jni, &walk);
        (*jni)->PopLocalFrame(jni, NULL);
        if (!classes) return;
        sleep_until((long)(now(CLOCK_REALTIME) + MARGIN) + 1 - MARGIN);
        if ((*jvmti)->FollowReferences(jvmti, 0, NULL, NULL, &callbacks, &walk) || walk.abandoned) return;
        note(&walk, classes);
        double ended = now(CLOCK_REALTIME), gap = (ended - walk.began) / PAUSED_SHARE;
        due = ended + (gap > MIN_GAP ? gap : MIN_GAP);
    }
}

static void JNICALL on_start(jvmtiEnv *jvmti, JNIEnv *jni, jthread main) {
    jclass class = (*jni)->FindClass(jni, "java/lang/Thread");
    jmethodID init = (*jni)->GetMethodID(jni, class, "<init>", "(Ljava/lang/String;)V");
    jthread thread = (*jni)->NewObject(jni, class, init, (*jni)->NewStringUTF(jni, "live set probe"));
    (*jvmti)->RunAgentThread(jvmti, thread, run, NULL, JVMTI_THREAD_NORM_PRIORITY);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *folder, void *reserved) {
    jvmtiEnv *jvmti;
    jvmtiCapabilities wanted = {.can_tag_objects = 1};
    jvmtiEventCallbacks callbacks = {.VMInit = on_start};
    if (!folder || (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2)) return JNI_ERR;
    snprintf(path, sizeof path, "%s/%d.jsonl", folder, getpid());
    FILE *file = fopen(path, "w"); /* which is how the recorder learns of this JVM */
    if (!file || fclose(file)) return JNI_ERR;
    return (*jvmti)->AddCapabilities(jvmti, &wanted) ||
           (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks) ||
           (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_VM_INIT, NULL);
}
