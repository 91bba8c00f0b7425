package io.rondo.cuda;

import java.util.UUID;

/**
 * A GPU as this process sees it.
 *
 * @param ordinal its number in this process only; processes compare the UUID
 * @param busId its PCI address, as Linux spells it
 * @param underMps whether the Multi-Process Service runs it, so that processes need not take turns
 */
public record Device(int ordinal, UUID uuid, String name, String busId, long totalBytes, boolean underMps) {}
