package mpi;

/** What {@link File#setView} was given. */
public final class FileView {
    private final long disp;
    private final Datatype etype;
    private final Datatype filetype;
    private final String datarep;

    /** A view with these parts, which are not checked. */
    public FileView(long disp, Datatype etype, Datatype filetype, String datarep) {
        this.disp = disp;
        this.etype = etype;
        this.filetype = filetype;
        this.datarep = datarep;
    }

    /** The byte of the file at which the view begins. */
    public long getDisp() {
        return disp;
    }

    /** The unit of offsets and file pointers. */
    public Datatype getEType() {
        return etype;
    }

    /** The pattern of data and holes that is repeated over the file. */
    public Datatype getFileType() {
        return filetype;
    }

    /** The name of the data representation. */
    public String getDataRep() {
        return datarep;
    }

    @Override
    public String toString() {
        return "FileView[disp " + disp + ", etype " + etype + ", filetype " + filetype + ", " + datarep + "]";
    }
}
