package io.rondo.dynamic;

import io.rondo.diagnostics.ErrorClass;
import java.util.Arrays;
import java.util.HexFormat;

/**
 * What a port's name holds: {@code rondo://HOST:NUMBER/SECRET}. A caller shows the first half of the secret and the port
 * the second, so whoever takes over the number of a closed port cannot pass for it.
 */
record PortName(String host, int number, String secret) {
    static final int PROOF_BYTES = 16;

    private static final String SCHEME = "rondo://";

    /** Allows for the line break that a name picks up in a file, and the zeros after it in a message buffer. */
    static PortName parse(String name) {
        String text = name.trim();
        int slash = text.lastIndexOf('/');
        int colon = text.lastIndexOf(':', slash);
        try {
            if (text.startsWith(SCHEME) && colon > SCHEME.length()) {
                int number = Integer.parseInt(text.substring(colon + 1, slash));
                String secret = text.substring(slash + 1);
                if (number > 0 && number <= 0xffff && HexFormat.of().parseHex(secret).length == 2 * PROOF_BYTES) {
                    return new PortName(text.substring(SCHEME.length(), colon), number, secret);
                }
            }
        } catch (IllegalArgumentException e) {
            // Reported below, like any other malformed name.
        }
        // What is left of a secret stays out of the message.
        String shown = text.replaceAll("\\p{XDigit}{8,}", "...");
        throw ErrorClass.PORT.error("\"%.100s\" is not a name that openPort gives, or only part of one", shown);
    }

    byte[] callersProof() {
        return Arrays.copyOfRange(HexFormat.of().parseHex(secret), 0, PROOF_BYTES);
    }

    byte[] portsProof() {
        return Arrays.copyOfRange(HexFormat.of().parseHex(secret), PROOF_BYTES, 2 * PROOF_BYTES);
    }

    /** The whole name, for those who are to be admitted. */
    String text() {
        return SCHEME + host + ":" + number + "/" + secret;
    }

    /** Without the secret, for messages. */
    @Override
    public String toString() {
        return "the port at " + host + ":" + number;
    }
}
