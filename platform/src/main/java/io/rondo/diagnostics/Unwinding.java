package io.rondo.diagnostics;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.StackWalker.StackFrame;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * Tells whether the program has made the current call with an exception on its way, as try-with-resources and {@code finally}
 * do. Java does not say, so this reads the caller's class file: compilers write such a call into a handler that stores the
 * exception in a variable, and throws that variable afterwards. Reading takes milliseconds, so it is for waits that are long.
 */
public final class Unwinding {
    // The opcodes and the tags of constants, as in chapters 6 and 4 of the JVM's specification.
    private static final int ALOAD = 0x19;
    private static final int ALOAD_0 = 0x2a;
    private static final int ASTORE = 0x3a;
    private static final int ASTORE_0 = 0x4b;
    private static final int IINC = 0x84;
    private static final int TABLESWITCH = 0xaa;
    private static final int LOOKUPSWITCH = 0xab;
    private static final int ATHROW = 0xbf;
    private static final int WIDE = 0xc4;

    private static final int UTF8 = 1;
    private static final int LONG = 5;
    private static final int DOUBLE = 6;

    /** The bytes of each instruction by its opcode, 64 in a row. */
    private static final String INSTRUCTION_BYTES = "1111111111111111232332222211111111111111111111111111112222211111"
            + "1111111111111111111111111111111111111111111111111111111111111111"
            + "1111311111111111111111111333333333333333320011111133333335532311"
            + "3311043355";

    /** The bytes of each constant by its tag. */
    private static final String CONSTANT_BYTES = "000448822444400324422";

    private Unwinding() {}

    /** Looks at the caller of package {@code mpi}, and beyond the {@code close} of a resource that wraps one of ours. */
    public static boolean isUnderWay() {
        List<StackFrame> frames = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
                .walk(all -> all.toList());
        int caller = frames.size();
        while (caller > 0
                && !frames.get(caller - 1).getDeclaringClass().getPackageName().equals("mpi")) {
            caller--;
        }
        for (; caller > 0 && caller < frames.size(); caller++) {
            if (willRethrow(frames.get(caller))) {
                return true;
            } else if (!frames.get(caller).getMethodName().startsWith("close")) {
                break;
            }
        }
        return false;
    }

    /** False too if the class has no file. */
    static boolean willRethrow(StackFrame frame) {
        String name = "/" + frame.getClassName().replace('.', '/') + ".class";
        try (InputStream file = frame.getDeclaringClass().getResourceAsStream(name)) {
            String method = frame.getMethodName() + frame.getDescriptor();
            return file != null && willRethrow(file.readAllBytes(), method, frame.getByteCodeIndex());
        } catch (IOException e) {
            return false;
        }
    }

    /** For the instruction at an index of a method, which is given by its name and its descriptor. */
    static boolean willRethrow(byte[] classFile, String method, int index) {
        try {
            ByteBuffer in = ByteBuffer.wrap(classFile);
            String[] texts = readConstants(in);
            skip(in, 3 * Short.BYTES); // The flags, the class and its superclass.
            skip(in, in.getChar() * Short.BYTES); // The interfaces.
            for (int fieldsThenMethods = 0; fieldsThenMethods < 2; fieldsThenMethods++) {
                for (int members = in.getChar(); members > 0; members--) {
                    skip(in, Short.BYTES);
                    boolean wanted = method.equals(texts[in.getChar()] + texts[in.getChar()]);
                    for (int attributes = in.getChar(); attributes > 0; attributes--) {
                        boolean isCode = "Code".equals(texts[in.getChar()]);
                        ByteBuffer attribute = skip(in, in.getInt());
                        if (wanted && isCode) {
                            return isInRethrowingHandler(attribute, index);
                        }
                    }
                }
            }
        } catch (IOException | BufferUnderflowException | IndexOutOfBoundsException e) {
            // The file has been replaced, or is of a later format.
        }
        return false;
    }

    /** Returns the texts among them. */
    private static String[] readConstants(ByteBuffer in) throws IOException {
        skip(in, 2 * Integer.BYTES);
        String[] texts = new String[in.getChar()];
        for (int index = 1; index < texts.length; index++) {
            int tag = in.get();
            if (tag == UTF8) {
                byte[] text = new byte[Short.BYTES + in.getChar(in.position())];
                in.get(text);
                texts[index] = new DataInputStream(new ByteArrayInputStream(text)).readUTF();
            } else {
                skip(in, CONSTANT_BYTES.charAt(tag) - '0');
                index += tag == LONG || tag == DOUBLE ? 1 : 0;
            }
        }
        return texts;
    }

    private static boolean isInRethrowingHandler(ByteBuffer attribute, int index) {
        skip(attribute, 2 * Short.BYTES); // The sizes of the stack and of the variables.
        ByteBuffer code = skip(attribute, attribute.getInt());
        for (int handlers = attribute.getChar(); handlers > 0; handlers--) {
            int start = skip(attribute, 4 * Short.BYTES).getChar(2 * Short.BYTES);
            if (start < index && index < rethrowOf(code, start)) {
                return true;
            }
        }
        return false;
    }

    /** Where a handler throws its exception again; negative if its variable is given to something else first. */
    private static int rethrowOf(ByteBuffer code, int handler) {
        int variable = variableAt(code, handler, ASTORE, ASTORE_0);
        for (int at = next(code, handler); variable >= 0 && at < code.limit() - 1; at = next(code, at)) {
            if (variableAt(code, at, ASTORE, ASTORE_0) == variable) {
                break;
            } else if (variableAt(code, at, ALOAD, ALOAD_0) == variable && byteAt(code, next(code, at)) == ATHROW) {
                return at;
            }
        }
        return -1;
    }

    /** The variable of a load or a store, which has a form with an operand and four without; negative for all else. */
    private static int variableAt(ByteBuffer code, int at, int withOperand, int firstWithout) {
        int opcode = byteAt(code, at);
        if (opcode == withOperand) {
            return byteAt(code, at + 1);
        }
        return opcode >= firstWithout && opcode < firstWithout + 4 ? opcode - firstWithout : -1;
    }

    private static int next(ByteBuffer code, int at) {
        int table = (at + Integer.BYTES) & -Integer.BYTES;
        int opcode = byteAt(code, at);
        int following = switch (opcode) {
            case TABLESWITCH -> table + Integer.BYTES * (4 + code.getInt(table + 8) - code.getInt(table + 4));
            case LOOKUPSWITCH -> table + Integer.BYTES * (2 + 2 * code.getInt(table + 4));
            case WIDE -> at + (byteAt(code, at + 1) == IINC ? 6 : 4);
            default -> at + INSTRUCTION_BYTES.charAt(opcode) - '0';
        };
        return Math.max(following, at + 1);
    }

    private static int byteAt(ByteBuffer code, int at) {
        return Byte.toUnsignedInt(code.get(at));
    }

    /** Returns what it has skipped. */
    private static ByteBuffer skip(ByteBuffer in, int bytes) {
        ByteBuffer skipped = in.slice(in.position(), bytes);
        in.position(in.position() + bytes);
        return skipped;
    }
}
