package io.rondo.os;

/** What this kernel allows in the way of transparent huge pages. */
public final class Pages {
    private static final String MODE = ProcFile.head("/sys/kernel/mm/transparent_hugepage/enabled");

    private Pages() {}

    /** Whether to use {@link Linux#collapsePages}. The kernel would obey even where the administrator has said never. */
    public static boolean mayCollapse() {
        return !MODE.contains("[never]") && Linux.collapsePages(0, 0) == 0;
    }

    public static boolean canBeHuge() {
        return MODE.contains("[always]") || mayCollapse();
    }
}
